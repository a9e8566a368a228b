"""A course: a graph, and problems labelled with its concepts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from tutorlab.errors import UserError
from tutorlab.io import datasets
from tutorlab.io.paths import course_files
from tutorlab.io.readers import Answer, Names, name_key, read_json_rows, read_rows
from tutorlab.judging.keys import with_decimal_points
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.graph_files import read_graph

MAX_TARGETS = 16


class ProblemRow(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = Field(None, validation_alias=AliasChoices("id", "problem_id"))
    problem: str = Field(min_length=1, validation_alias=AliasChoices("problem", "question"))
    answer: Answer = Field(min_length=1)
    concepts: Names = Field([], validation_alias=AliasChoices("concepts", "concept", "step"))
    family: str | None = None
    hints: object = Field(None, validation_alias=AliasChoices("hints", "hint"))
    steps: object = None
    book: object = None
    section: object = None


@dataclass(frozen=True)
class Course:
    graph: ConceptGraph
    problems: pd.DataFrame
    """`id`, `family`, `problem`, `answer`, and `concepts` as listed, repeats kept."""
    hints: Mapping[str, list[str]] = field(default_factory=dict, compare=False)
    steps: Mapping[str, list[str]] = field(default_factory=dict, compare=False)
    """Both by the problem's id, where its file has them. The steps are a worked solution."""
    variants: Path | None = field(default=None, compare=False)
    """More problems, with `concepts` and no key, that show what each concept of a shipped graph looks like."""

    def read_variants(self) -> pd.DataFrame:
        rows = [row for _, row in read_json_rows(self.variants)] if self.variants else []
        return pd.DataFrame(rows, columns=["problem", "concepts"])


def _name_by_section(graph: ConceptGraph, rows: list[ProblemRow]) -> None:
    """Where the graph words a problem's one concept differently, take the graph's concept for that `section`.

    Every book has a section 1.2, so either the graph's sections name the book, or most titles must agree.
    """
    concepts = defaultdict(list)
    for concept, section in graph.dag.nodes(data="section"):
        concepts[name_key(section or "")].append(concept)
    numbered = [row for row in rows if row.section and len(row.concepts) == 1]
    agreeing = sum(graph.find(row.concepts[0]) in concepts[name_key(str(row.section))] for row in numbered)
    for row in numbered:
        found = concepts[name_key(f"{row.book} {row.section}")]
        if not found and 2 * agreeing > len(numbered) and not graph.find(row.concepts[0]):
            found = concepts[name_key(str(row.section))]
        if len(found) == 1:
            row.concepts = found


def _lines(given: object) -> list[str]:
    """Return a list's items, or a cell's lines."""
    items = given if isinstance(given, list) else str(given).splitlines()
    return [text for item in items if (text := str(item).strip())]


def load_graph(reference: str | Path | None = None, course: str | None = None) -> ConceptGraph:
    shipped = course_files(course)[0]
    return read_graph(datasets.locate(reference or shipped)[0])


def load_course(
    graph: str | Path | None = None,
    problems: str | Path | None = None,
    labelled: bool = True,
    course: str | None = None,
) -> Course:
    """Return a shipped course, with these files in place of its own. With `labelled` off, concepts may be absent."""
    concept_graph = load_graph(graph, course)
    path = datasets.locate(problems or course_files(course)[1])[-1]
    rows = read_rows(path, ProblemRow)
    if path.name in datasets.catalogue()["shape-full"].files:
        # The full release names seven concepts that its graph lacks; its authors treat them as isolated.
        dag = concept_graph.dag.copy()
        dag.add_nodes_from(name for _, row in rows for name in row.concepts if not concept_graph.find(name))
        concept_graph = ConceptGraph(dag)

    _name_by_section(concept_graph, [row for _, row in rows])
    answers = with_decimal_points([row.answer for _, row in rows])
    records: dict[str, dict[str, object]] = {}
    for position, (number, row) in enumerate(rows, 1):
        place, problem_id = f"{path}, row {number}", row.id or str(position)
        if problem_id in records:
            raise UserError(f"{place}: the id {problem_id!r} is used twice.")
        if labelled and not row.concepts:
            raise UserError(f"{place}: the problem has no 'concepts'. Notebook 02 can label it: see `tutorlab run`.")
        if len(row.concepts) > MAX_TARGETS:
            raise UserError(f"{place}: {len(row.concepts)} target concepts, over the limit of {MAX_TARGETS} a problem.")
        records[problem_id] = {
            "id": problem_id,
            "family": row.family or problem_id,
            "problem": row.problem,
            "answer": answers[position - 1],
            "concepts": concept_graph.resolve(row.concepts, place),
        }
    by_id = {key: row for key, (_, row) in zip(records, rows, strict=True)}
    hints = {key: _lines(row.hints) for key, row in by_id.items() if row.hints}
    steps = {key: _lines(row.steps) for key, row in by_id.items() if row.steps}
    variants = course_files(course)[0].with_name("variants.jsonl")
    is_ours = not graph and variants.exists()
    return Course(concept_graph, pd.DataFrame(records.values()), hints, steps, variants if is_ours else None)
