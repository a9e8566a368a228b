import csv
import json
from datetime import date

import networkx as nx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import diamond, read_jsonl
from tutorlab.io.files import write_jsonl
from tutorlab.shape.course import load_graph

GRAPH = diamond()
EDGES = [["prerequisite", "concept"], *map(list, GRAPH.dag.edges), ["", "Shapes"]]
MATRIX = [
    ["", *GRAPH.concepts],
    *([a, *(int(GRAPH.dag.has_edge(a, b)) for b in GRAPH.concepts)] for a in GRAPH.concepts),
]
PROBLEMS = [
    ["question", "answer", "concepts"],
    ["6 × 7, please", 42, "Multiplication; Addition"],
    ["1 + 1", 2, "Addition"],
]
STYLES = {
    "a BOM and CRLF": {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
    "semicolons": {"delimiter": ";"},
    "tabs": {"delimiter": "\t", "suffix": ".tsv"},
    "empty rows": {"change": lambda rows: [part for row in rows for part in ([], row, [""] * len(row))]},
    "a title": {"change": lambda rows: [["Year 3, autumn term"], [], *rows]},
    "upper case": {"change": lambda rows: [[str(cell).upper() for cell in row] for row in rows]},
    "spaces": {"change": lambda rows: [[f" {cell} " for cell in row] for row in rows]},
    "no-break spaces": {"change": lambda rows: [[str(cell).replace(" ", "\xa0") for cell in row] for row in rows]},
    "xlsx": {"suffix": ".xlsx"},
    "xlsx with a title": {"suffix": ".xlsx", "change": lambda rows: [["Year 3"], [], *rows]},
}


def save(path, rows, suffix=".csv", change=list, encoding="utf-8", **dialect):
    path = path.with_suffix(suffix)
    if suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in change(rows):
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(change(rows))
    return path


@pytest.fixture
def pairs(tutorlab, tmp_path):
    def run(graph, problems):
        out = tmp_path / "pairs.jsonl"
        status, _, message = tutorlab("pairs", "--graph", graph, "--problems", problems, "--out", out)
        return json.dumps(read_jsonl(out)).casefold() if status == 0 else (status, message)

    return run


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("graph", [EDGES, MATRIX], ids=["edges", "matrix"])
def test_files_as_users_save_them_give_the_same_pairs(pairs, tmp_path, graph, style):
    clean = pairs(save(tmp_path / "a", EDGES), save(tmp_path / "b", PROBLEMS))
    assert len(json.loads(clean)) == 5
    assert pairs(save(tmp_path / "c", graph, **STYLES[style]), save(tmp_path / "d", PROBLEMS, **STYLES[style])) == clean


def test_json_lines_and_a_json_array_are_read_like_a_table(pairs, tmp_path):
    graph, rows = (save(tmp_path / "g", EDGES), [dict(zip(PROBLEMS[0], row, strict=True)) for row in PROBLEMS[1:]])
    write_jsonl(tmp_path / "p.jsonl", rows)
    (tmp_path / "p.json").write_text(json.dumps(rows, indent=2), encoding="utf-8-sig")
    expected = pairs(graph, save(tmp_path / "p", PROBLEMS))
    assert pairs(graph, tmp_path / "p.jsonl") == pairs(graph, tmp_path / "p.json") == expected


@pytest.mark.parametrize(
    ("graph", "problems", "said"),
    [
        ([*EDGES, ["Multiplication", "Counting"]], PROBLEMS, ["g.csv, rows", "cycle", "Multiplication -> Counting"]),
        (EDGES, [*PROBLEMS, ["?", 1, "Adition"]], ["p.csv, row 4", "'Adition'", "nearest is 'Addition'"]),
        (EDGES, [*PROBLEMS, ["?", "", "Addition"]], ["p.csv, row 4", "'answer'"]),
        (EDGES, [*PROBLEMS, ["?", 1, "Addition", "Shapes"]], ["p.csv, row 4", "more cells"]),
        (EDGES, [*PROBLEMS, ["?", 1, "Addition;" * 17]], ["row 4", "limit of 16"]),
        (EDGES, [*PROBLEMS, ["?" * 1_000_001, 1, "Addition"]], ["row 4", "limit of 1 MB"]),
        ([EDGES[0], *(["", f"c{n}"] for n in range(20_001))], PROBLEMS, ["g.csv", "limit of 20,000"]),
        ([["left", "right"], *EDGES[1:]], PROBLEMS, ["g.csv", "'prerequisite' and 'concept'"]),
        ([*MATRIX[:-1], ["Shapes", 0, 0, 2, 0, 0]], PROBLEMS, ["g.csv, row 6", "neither 0 nor 1"]),
        ([*EDGES, ["Counting, Shapes", "Area"]], PROBLEMS, ["g.csv, row 7", "several concepts"]),
        (MATRIX[:-1], PROBLEMS, ["'Shapes' has no row"]),
    ],
)
def test_bad_input_gives_one_message_and_status_2(pairs, tmp_path, graph, problems, said):
    status, message = pairs(save(tmp_path / "g", graph), save(tmp_path / "p", problems))
    assert status == 2 and message.count("\n") == 1 and all(part in message for part in said), message
    assert not (tmp_path / "pairs.jsonl").exists()


def test_a_broken_line_or_another_encoding_is_named(pairs, tmp_path):
    graph = save(tmp_path / "g", EDGES)
    (tmp_path / "p.jsonl").write_text('{"problem": "?", "answer": 1, "concepts": ["Shapes"]}\n\n{"problem": \n')
    assert "p.jsonl, row 3: not valid JSON" in pairs(graph, tmp_path / "p.jsonl")[1]
    assert "not UTF-8" in pairs(graph, save(tmp_path / "p", PROBLEMS, encoding="utf-16"))[1]


def test_what_would_be_misread_is_refused(pairs, tmp_path):
    graph = save(tmp_path / "g", EDGES)
    (tmp_path / "p.csv").write_text('concepts,answer,problem\nShapes,1,"How long\nShapes,2,How wide\n')
    assert "row 2: a quotation mark is never closed" in pairs(graph, tmp_path / "p.csv")[1]
    dated = save(tmp_path / "p", [*PROBLEMS, ["Halve 1", date(2026, 1, 2), "Shapes"]], ".xlsx")
    assert "row 4: 'answer' in cell B4 is a date" in pairs(graph, dated)[1]
    book = openpyxl.load_workbook(dated)
    book.copy_worksheet(book.active)
    book.save(dated)
    assert "more than one sheet" in pairs(graph, dated)[1]


def test_half_an_emoji_survives_writing(tmp_path):
    write_jsonl(tmp_path / "out.jsonl", [{"text": "a\ud83d"}])
    assert read_jsonl(tmp_path / "out.jsonl") == [{"text": "a\ud83d"}]


NAMES = st.text("abcé,\"' |", min_size=1, max_size=6).map(lambda name: f"x{' '.join(name.split())}y")


@given(names=st.lists(NAMES, min_size=2, max_size=6, unique=True), delimiter=st.sampled_from(",;\t"))
def test_any_names_survive_any_separator(tmp_path, names, delimiter):
    edges = list(nx.utils.pairwise(names))
    assert list(load_graph(save(tmp_path / "g", [EDGES[0], *edges], delimiter=delimiter)).dag.edges) == edges


def test_a_write_that_fails_leaves_the_old_file_whole(tmp_path):
    write_jsonl(tmp_path / "out.jsonl", [{"id": 1}])
    with pytest.raises(ZeroDivisionError):
        write_jsonl(tmp_path / "out.jsonl", ({"id": 1 / n} for n in (1, 0)))
    assert read_jsonl(tmp_path / "out.jsonl") == [{"id": 1}] and len(list(tmp_path.iterdir())) == 1
