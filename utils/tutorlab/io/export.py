"""Tables as CSV, LaTeX and notebook output, and figures in words. Users' and models' text stays text in each."""

import html
import re
import textwrap
from collections.abc import Callable
from typing import Any

import pandas as pd
from tabulate import tabulate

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
CLASSES = "tutorlab tex2jax_ignore mathjax_ignore"
NO_CASES = "No cases for this table were run under this profile."
STYLE = "<style>table.tutorlab td, table.tutorlab th {text-align: left; white-space: pre-line}</style>"


def _as_text(cell: Any) -> Any:
    cell = "; ".join(map(str, cell)) if isinstance(cell, list) else cell
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def from_cell(cell: str) -> str:
    """Return the text of a cell that `to_csv` wrote."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell


def to_csv(table: pd.DataFrame) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    return table.map(_as_text).rename(columns=_as_text).to_csv(index=False, float_format="%.6g", lineterminator="\n")


def cells(table: pd.DataFrame) -> list[list[str]]:
    """Return the header and each line, as texts."""

    def text(cell: Any) -> str:
        if isinstance(cell, list):
            return "; ".join(map(str, cell))
        return "" if pd.isna(cell) else f"{cell:.4g}" if isinstance(cell, float) else str(cell)

    return [[text(cell) for cell in row] for row in [list(table.columns), *table.astype(object).to_numpy().tolist()]]


def _rendered(table: pd.DataFrame, form: str, as_text: Callable[[str], str]) -> str:
    header, *body = [list(map(as_text, row)) for row in cells(table)]
    return tabulate(body, header, form, disable_numparse=True, stralign=None if "html" in form else "left")


def _one_line(cell: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell).split())


def to_latex(table: pd.DataFrame) -> str:
    """Return a booktabs table, followed by its note."""
    escapes = str.maketrans(LATEX)
    header, *body = [[cell.translate(escapes) for cell in row] for row in cells(table)]
    note = rf"\par {table.attrs['note'].translate(escapes)}" + "\n" if "note" in table.attrs else ""
    return pd.DataFrame(body, columns=header).to_latex(index=False) + note


def to_text(table: pd.DataFrame) -> str:
    return f"{_rendered(table, 'plain', _one_line)}\n{textwrap.fill(table.attrs.get('note', ''), 110)}".rstrip()


def to_markdown(table: pd.DataFrame) -> str:
    return _rendered(table, "github", lambda cell: re.sub(r"[\\|<*_`]", r"\\\g<0>", _one_line(cell)))


def to_html(table: pd.DataFrame) -> str:
    """Return the whole table and its note, escaped, and with classes that keep MathJax away from it."""
    body = _rendered(table, "unsafehtml", html.escape).replace("<table>", f'<table class="{CLASSES}">', 1)
    return f"{STYLE}{body}<p><small>{html.escape(table.attrs.get('note', ''))}</small></p>"


def description(figure: Any) -> str:
    """Return a figure's alternative text: its title, panels, axes, series and boxes."""
    parts = {
        "Panels": [axes.get_title() or axes.get_title("left") for axes in figure.axes],
        "Axes": [label for axes in figure.axes for label in (axes.get_xlabel(), axes.get_ylabel())],
        "Series": [text.get_text() for legend in figure.legends for text in legend.get_texts()],
        "Text": [text.get_text() for axes in figure.axes for text in axes.texts],
    }
    title = figure.get_suptitle() or parts["Panels"].pop(0)
    listed = {name: "; ".join(dict.fromkeys(filter(None, texts))) for name, texts in parts.items()}
    return textwrap.shorten(". ".join([title, *(f"{name}: {text}" for name, text in listed.items() if text)]), 600)


def show(table: pd.DataFrame) -> None:
    """Display a table in a notebook."""
    from IPython.display import display

    forms = {"text/plain": to_text(table), "text/html": to_html(table)} if len(table) else {"text/plain": NO_CASES}
    display(forms, raw=True)
