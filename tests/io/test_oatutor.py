import json
import shutil

import pytest

from support import read_jsonl
from tutorlab.errors import UserError
from tutorlab.io import datasets
from tutorlab.io.oatutor import book_hash
from tutorlab.shape.course import load_course

BOOK = "OpenStax: Little Algebra"
LESSONS = [
    {"id": "L1", "name": "Lesson 1.1", "topics": "Sums", "learningObjectives": {"add_numbers": 0.85}},
    {"id": "L2", "name": "Lesson 1.2", "topics": "Products and More"},
]
HINTS = [
    {"type": "hint", "title": "Start", "text": "Count on.\\nIs $$a\\neq b$$?"},
    {"type": "scaffold", "text": "What is $$2+1$$?", "hintAnswer": ["$$3$$"], "subHints": [{"text": "Use fingers."}]},
]
CHOICE = {"problemType": "MultipleChoice", "answerType": "string"}
PROBLEMS = {
    "one": ({"body": "Add."}, [{"stepTitle": "$$2+3$$", "stepAnswer": ["10/2"], "answerLatex": "$$5$$"}]),
    "two": (
        {"lessonId": "L2", "variabilization": {"n": ["4", "9"]}},
        [
            {"stepTitle": "Double @{n}.", "stepAnswer": ["8"]},
            {"stepTitle": "Now double your answer.", "stepAnswer": [16]},
            {"stepTitle": "Is 3 odd?", "stepAnswer": ["Yes"], "choices": ["No", "Yes", "No"], **CHOICE},
        ],
    ),
    "bad": (
        {"lessonId": "gone", "lesson": "1.2 Products and Mo"},
        [
            {"stepTitle": "Read this off.\\n##figure1.gif", "stepAnswer": ["1"]},
            {"stepTitle": "What else does the graph show?", "stepAnswer": ["1"]},
            {"stepTitle": "Pick.", "stepAnswer": ["3"], "choices": ["1", "2"], **CHOICE},
            {"stepTitle": "Fill in.", "stepAnswer": ["[[1]]"], "problemType": "MatrixInput"},
            {"stepTitle": "$$3*3$$", "stepAnswer": ["9"]},
        ],
    ),
    "other": ({"courseName": "OpenStax: Big Algebra", "lessonId": "X"}, [{"stepAnswer": {"broken": 1}}]),
}


@pytest.fixture
def content(tmp_path):
    top = tmp_path / "download" / "OATutor-Content"
    files = {"coursePlans": [{"courseName": BOOK, "lessons": LESSONS}], "skillModel": {"onea": ["add_numbers"]}}
    for name, (problem, steps) in PROBLEMS.items():
        files[f"content-pool/{name}/{name}"] = {"title": "Sums", "courseName": BOOK, "lessonId": "L1"} | problem
        files |= {f"content-pool/{name}/steps/{name}{c}/{name}{c}": s for c, s in zip("abcde", steps, strict=False)}
    files["content-pool/one/steps/onea/tutoring/oneaDefaultPathway"] = HINTS
    for name, value in files.items():
        (path := top / f"{name}.json").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value))
    return top


@pytest.mark.parametrize("form", ["folder", "parent", "pool", "gztar", "zip"])
def test_every_step_is_taken_or_counted(content, tutorlab, tmp_path, form):
    folders = {"folder": content, "parent": content.parent, "pool": content / "content-pool"}
    source = folders.get(form) or shutil.make_archive(tmp_path / "packed", form, content.parent)
    out, graph = tmp_path / "out.jsonl", tmp_path / "graph.csv"
    arguments = ["--book", "little algebra", "--out", out, "--graph-out", graph]
    status, _, said = tutorlab("data", "import", "oatutor", source, *arguments)
    rows = {row["id"].removeprefix("oatutor-"): row for row in read_jsonl(out)}
    assert status == 0 and list(rows) == ["bade", "onea", "twoa", "twob", "twoc"]
    assert "2 because it needs a picture" in said and "not among its options" in said and "MatrixInput" in said
    assert (rows["onea"]["problem"], rows["onea"]["answer"]) == ("Sums\nAdd.\n$2+3$", "$5$")
    assert rows["onea"]["steps"] == ["Count on.\nIs $a\\neq b$?", "What is $2+1$? Answer: $3$", "Use fingers."]
    assert rows["onea"]["hints"][1] == "What is $2+1$?" and rows["onea"]["skills"] == ["add_numbers"]
    assert "Double 4. Its answer: 8" in rows["twob"]["problem"] and rows["twob"]["answer"] == "16"
    assert rows["twoc"]["problem"] == "Sums\nIs 3 odd?\nA) No\nB) Yes"
    assert load_course(graph, out).problems["concepts"].tolist()[:2] == [["Products and More"], ["Sums"]]


def test_a_wrong_book_or_file_is_named(content, tutorlab, tmp_path):
    def refusal(source, book="Little Algebra"):
        status, _, said = tutorlab("data", "import", "oatutor", source, "--book", book, "--out", tmp_path / "o.jsonl")
        assert status == 2 and not (tmp_path / "o.jsonl").exists()
        return said

    assert "The nearest is 'Little Algebra'" in refusal(content, "Litle Algebra")
    assert "nor a whole tar" in refusal(content / "skillModel.json")
    assert "coursePlans.json" in refusal(content / "content-pool" / "one")
    (content / "content-pool/two/steps/twoa/twoa.json").write_text("{")
    assert "twoa.json: not valid JSON" in refusal(content)


def test_a_section_names_a_concept_only_in_the_same_book(tmp_path):
    problems, graph = tmp_path / "p.csv", tmp_path / "g.csv"
    problems.write_text("problem,answer,concepts,section\na,1,Sums,1.1\nb,1,Sums,1.1\nc,1,Times,1.2\n")
    graph.write_text("section,concept,prerequisites\n1.1,Sums,\n1.2,Products,Sums\n")
    assert load_course(graph, problems).problems["concepts"][2] == ["Products"]
    graph.write_text("section,concept,prerequisites\n1.1,Limits,\n1.2,Series,Limits\n")
    with pytest.raises(UserError, match="unknown concept 'Sums'"):
        load_course(graph, problems)
    problems.write_text("problem,answer,concepts,book,section\na,1,Graphing Quadratics,Elementary Algebra,10.5\n")
    assert load_course(problems=problems, course="algebra").problems["concepts"][0] == ["Parabolas"]


def test_a_download_is_checked_by_its_files_and_read_as_problems(content, server, monkeypatch, tmp_path):
    entry = datasets.Dataset("", "", server.url, "o", {"c.tar.gz": book_hash(content, BOOK)}, BOOK)
    monkeypatch.setattr(datasets, "catalogue", lambda: {"o": entry})

    def packed(path):
        shutil.make_archive(tmp_path / "packed", "gztar", content.parent)
        return 200, (tmp_path / "packed.tar.gz").read_bytes()

    server.answer = packed
    assert len(read_jsonl(datasets.locate("public:o")[0])) == 5
    datasets.present("o")[0].unlink()
    (content / "content-pool/two/steps/twoa/twoa.json").write_text("{}")
    with pytest.raises(UserError, match="It was not kept"):
        datasets.fetch("o")
