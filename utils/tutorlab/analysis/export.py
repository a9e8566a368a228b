"""Tables as CSV, LaTeX and notebook output. Users' and models' text stays text in each."""

import html
import re
import textwrap
from typing import Any

import pandas as pd

FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")
LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "°": r"\textdegree{}",
    "κ": r"$\kappa$",
    "Δ": r"$\Delta$",
    "\n": " ",
}
STYLE = "<style>table.tutorlab td, table.tutorlab th {text-align: left; white-space: pre-line}</style>"


def _as_text(cell: Any) -> Any:
    cell = "; ".join(map(str, cell)) if isinstance(cell, list) else cell
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def from_cell(cell: str) -> str:
    """The text of a cell that `to_csv` wrote."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell


def to_csv(table: pd.DataFrame) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    return table.map(_as_text).rename(columns=_as_text).to_csv(index=False, float_format="%.6g", lineterminator="\n")


def _cells(table: pd.DataFrame) -> list[list[str]]:
    def text(cell: Any) -> str:
        if isinstance(cell, list):
            return "; ".join(map(str, cell))
        return "" if pd.isna(cell) else f"{cell:.4g}" if isinstance(cell, float) else str(cell)

    return [[text(cell) for cell in row] for row in [list(table.columns), *table.astype(object).to_numpy().tolist()]]


def to_latex(table: pd.DataFrame) -> str:
    """A booktabs table, followed by its note."""
    escapes = str.maketrans(LATEX)
    header, *body = [" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in _cells(table)]
    note = [r"\par " + table.attrs["note"].translate(escapes)] if "note" in table.attrs else []
    opening = r"\begin{tabular}{" + "l" * len(table.columns) + "}"
    return "\n".join([opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", *note, ""])


def to_text(table: pd.DataFrame) -> str:
    header, *body = [[" ".join(cell.split()) for cell in row] for row in _cells(table)]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *body)]
    return "\n".join([*lines, textwrap.fill(table.attrs.get("note", ""), 110)]).rstrip()


def to_markdown(table: pd.DataFrame) -> str:
    def line(cells: list[str]) -> str:
        escaped = (re.sub(r"[\\|<*_`]", r"\\\g<0>", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(escaped)} |"

    header, *body = _cells(table)
    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, body)])


class Shown:
    """A table in a notebook: whole, escaped, and out of MathJax's reach."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def __repr__(self) -> str:
        return to_text(self.table) if len(self.table) else "No cases for this table were run under this profile."

    def _repr_html_(self) -> str | None:
        if self.table.empty:
            return None

        def row(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        header, *body = _cells(self.table)
        return (
            f'{STYLE}<table class="tutorlab tex2jax_ignore mathjax_ignore"><thead>{row(header, "th")}</thead>'
            f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table>"
            f"<p><small>{html.escape(self.table.attrs.get('note', ''))}</small></p>"
        )


def show(table: pd.DataFrame) -> Shown:
    return Shown(table)
