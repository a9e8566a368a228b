"""Reading a graph from an edge list, a list of concepts or an adjacency matrix."""

import re
from functools import lru_cache
from pathlib import Path

import networkx as nx

from tutorlab.errors import UserError, suggest
from tutorlab.io.files import Row
from tutorlab.io.readers import HEADER_SEARCH_ROWS, Grid, cell_parts, name_key, read_table, rows_under_header
from tutorlab.shape.graph import ConceptGraph

LIST_COLUMNS = [
    ("prerequisite", "concept"),
    ("prerequisites", "concept"),
    ("prereq", "concept"),
    ("source", "target"),
    ("from", "to"),
]
EDGE_MARKS = {"1": True, "true": True, "x": True, "yes": True, "0": False, "false": False, "no": False, "": False}


def read_graph(path: Path) -> ConceptGraph:
    def read(grid: Grid) -> nx.DiGraph | None:
        for columns in LIST_COLUMNS:
            if (rows := rows_under_header(path, grid, set(columns).issubset)) is not None:
                return _from_list(path, rows, *columns)
        return _from_matrix(path, grid)

    if (dag := read_table(path, read)) is None:
        raise UserError(
            f"{path}: found neither a header with the columns 'prerequisite' and 'concept', "
            "nor a matrix with the same concepts along its top and its side."
        )
    if not dag:
        raise UserError(f"{path}: has no concepts.")
    return ConceptGraph(dag, str(path))


def _from_list(path: Path, rows: list[tuple[int, Row]], before: str, after: str) -> nx.DiGraph:
    dag = nx.DiGraph()
    spelling: dict[str, str] = {}
    rows = [(number, {name: cell for name, cell in row.items() if cell}) for number, row in rows]

    def concept(name: str) -> str:
        dag.add_node(name := spelling.setdefault(name_key(name), " ".join(name.split())))
        return name

    # A file that describes its concepts has a row for each, so any other name in it is a slip.
    described = before == "prerequisites" and any("description" in row for _, row in rows)
    if described:
        for _, row in rows:
            if after in row:
                concept(row[after])
    for number, row in rows:
        if after not in row:
            raise UserError(f"{path}, row {number}: {after!r} is empty.")
        names = cell_parts(row.get(before, ""))
        if described and (unknown := [name for name in names if name_key(name) not in spelling]):
            raise UserError(f"{path}, row {number}: unknown concept {unknown[0]!r}. {suggest(unknown[0], dag)}")
        prerequisites, name = [concept(name) for name in names], concept(row[after])
        dag.add_edges_from(((prerequisite, name) for prerequisite in prerequisites), row=number)
        dag.nodes[name].update({column: row[column] for column in ("description", "section") if column in row})
        if "aliases" in row:
            dag.nodes[name]["aliases"] = cell_parts(row["aliases"])
    for number, row in rows:
        for name in [row[after], *cell_parts(row.get(before, ""))]:
            if len(parts := re.split("[,;]", name)) > 1 and all(name_key(part) in spelling for part in parts):
                raise UserError(
                    f"{path}, row {number}: {name!r} looks like several concepts. "
                    f"Give each {after!r} its own row, and separate prerequisites with semicolons."
                )
    return dag


def _from_matrix(path: Path, grid: Grid) -> nx.DiGraph | None:
    """The row is the prerequisite of the column."""
    margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in grid), default=0)
    for position, (header_number, header) in enumerate(grid[:HEADER_SEARCH_ROWS]):
        columns = {i: " ".join(name.split()) for i, name in enumerate(header) if name and i > margin}
        spelling = {name_key(name): name for name in columns.values()}
        body = grid[position + 1 :]
        if 2 * sum(name_key(cells[margin]) in spelling for _, cells in body) <= max(len(body), len(columns)):
            continue
        if len(spelling) < len(columns):
            raise UserError(f"{path}, row {header_number}: a concept heads two columns.")
        dag = nx.DiGraph()
        dag.add_nodes_from(columns.values())
        without_row = dict(spelling)
        for number, cells in body:
            label = cells[margin]
            if (name := without_row.pop(name_key(label), None)) is None:
                cause = "has two rows" if name_key(label) in spelling else f"has no column. {suggest(label, dag)}"
                raise UserError(f"{path}, row {number}: the concept {label!r} {cause}")
            if len(cells) <= max(columns) and path.suffix.lower() != ".xlsx" or any(cells[max(columns) + 1 :]):
                raise UserError(f"{path}, row {number}: {len(cells)} cells, but the header has {len(header)}.")
            for i, column in columns.items():
                cell = cells[i] if i < len(cells) else ""
                is_edge = _read_mark(cell)
                if is_edge is None:
                    raise UserError(f"{path}, row {number}: {cell!r} under {column!r} is neither 0 nor 1.")
                if is_edge:
                    dag.add_edge(name, column, row=number)
        if without_row:
            raise UserError(f"{path}: the concept {next(iter(without_row.values()))!r} has no row.")
        return dag
    return None


@lru_cache(maxsize=64)
def _read_mark(cell: str) -> bool | None:
    return EDGE_MARKS.get(re.sub(r"(?<=\d)[.,]0+$", "", cell.casefold()))
