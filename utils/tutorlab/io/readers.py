"""Reading users' rows from JSON Lines, JSON, CSV, TSV or xlsx."""

import csv
import io
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ValidationError, ValidationInfo

from tutorlab.errors import UserError
from tutorlab.io.files import Row, read_text, reading
from tutorlab.io.progress import warn

MAX_ROW_BYTES = 1_000_000
TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx"}
HEADER_SEARCH_ROWS = 20

Grid = list[tuple[int, list[str]]]
"""The rows of a table that are not empty, each with its number in the file."""
Schema = TypeVar("Schema", bound=BaseModel)
Found = TypeVar("Found")
FENCE = re.compile(r"```\w*")
"""A line that comes along when a table is copied from a chat or a Markdown page."""
NO_VALUE = re.compile(r"(?i)n/a|nan|null|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!)")
END_MARK = "\ue000"
"""A last line for a CSV file. If it ends up inside a cell, a quote was never closed."""


class _Date(str):
    """A cell that a spreadsheet has made a date or a time of, as it does with 1/2 and 3:4."""

    place: str


def _cell(value: object, row: int, column: int) -> str:
    if not isinstance(value, date | time | timedelta):
        return "" if value is None else str(value).strip()
    from openpyxl.utils import get_column_letter

    cell = _Date(value)
    cell.place = f"{get_column_letter(column)}{row}"
    return cell


def name_key(name: str) -> str:
    """Return a key under which names match whatever their letter case, spacing, Unicode form or full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _grids(path: Path) -> Iterator[Grid]:
    """Yield each way to read the file as a table: one for each sheet, or for each usual separator."""
    if path.suffix.lower() == ".xlsx":
        import openpyxl

        try:
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise UserError(f"{path}: cannot be read as a workbook ({error}).") from None
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs leave a stale size in the file, which would hide rows
            yield _grid(path, sheet.iter_rows(values_only=True))
        return
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in ",;\t|":
        yield _grid(path, csv.reader(io.StringIO(f"{text}\n{END_MARK}"), delimiter=separator, skipinitialspace=True))


def read_table(path: Path, read: Callable[[Grid], Found | None]) -> Found | None:
    """Apply `read` with each separator and return its first result. Of a workbook, only one sheet may give one."""
    suited = (found for found in map(read, _grids(path)) if found is not None)
    first = next(suited, None)
    if path.suffix.lower() == ".xlsx" and next(suited, None) is not None:
        raise UserError(f"{path}: more than one sheet has such a table. Join them, or keep one.")
    return first


def _grid(path: Path, rows: Iterable[Iterable[object]]) -> Grid:
    grid = []
    for number, row in enumerate(rows, 1):
        cells = [_cell(value, number, column) for column, value in enumerate(row, 1)]
        _check_size(path, number, "".join(cells))
        if any(cells) and cells != [END_MARK] and not (len(cells) == 1 and FENCE.fullmatch(cells[0])):
            grid.append((number, cells))
    return grid


def _check_size(path: Path, number: int, text: str) -> None:
    if len(text.encode(errors="replace")) > MAX_ROW_BYTES:
        raise UserError(f"{path}, row {number}: longer than the limit of 1 MB a row.")


def rows_under_header(path: Path, grid: Grid, is_header: Callable[[set[str]], bool]) -> list[tuple[int, Row]] | None:
    """Return the rows below the first header that fits, or None if no header fits."""
    for position, (header_number, cells) in enumerate(grid[:HEADER_SEARCH_ROWS]):
        header = [column_key(cell) for cell in cells]
        if not is_header(set(header)):
            continue
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise UserError(f"{path}, row {header_number}: two columns are named {twice[0]!r}.")
        rows = []
        for number, cells in grid[position + 1 :]:
            if cells[-1].endswith(END_MARK):
                raise UserError(f"{path}, row {number}: a quotation mark is never closed.")
            if any(cells[len(header) :]):
                raise UserError(
                    f"{path}, row {number}: more cells than the header has. "
                    "Put quotes around a cell that holds the separator."
                )
            if [column_key(cell) for cell in cells] != header:
                rows.append((number, dict(zip(header, cells + [""] * len(header), strict=False))))
        return rows
    return None


def _table_rows(path: Path, schema: type[BaseModel]) -> list[tuple[int, Row]]:
    required = [
        [str(name) for name in field.validation_alias.choices]
        if isinstance(field.validation_alias, AliasChoices)
        else [name]
        for name, field in schema.model_fields.items()
        if field.is_required()
    ]
    rows = read_table(
        path, lambda grid: rows_under_header(path, grid, lambda header: all(map(header.intersection, required)))
    )
    if rows is None:
        wanted = ", ".join(repr(names[0]) for names in required)
        raise UserError(f"{path}: found no header row with the columns {wanted}.")
    needed = {name for names in required for name in names}
    for number, row in rows:
        if dated := [name for name in needed if isinstance(row.get(name), _Date)]:
            raise UserError(
                f"{path}, row {number}: {dated[0]!r} in cell {row[dated[0]].place} is a date or a time. "
                "Format the cell as text and type it again."
            )
    # An empty cell is a value not given, except that a reply may be empty and a student may know nothing.
    return [(number, {k: v for k, v in row.items() if v or k in needed or k == "mastered"}) for number, row in rows]


def _json_items(path: Path) -> Iterator[tuple[int, Any]]:
    with reading(path) as file:
        first = True
        for number, line in enumerate(file, 1):
            if not line.strip() or FENCE.fullmatch(line.strip()):
                continue
            if first and line.lstrip().startswith("["):
                for position, item in enumerate(_parse_json(path, line + file.read(), number), 1):
                    _check_size(path, position, json.dumps(item, ensure_ascii=False))
                    yield position, item
                return
            first = False
            _check_size(path, number, line)
            yield number, _parse_json(path, line.rstrip(), number)


def read_json_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Yield the objects of a JSON Lines file or of a JSON array, with their line or position."""
    for number, item in _json_items(path):
        if not isinstance(item, dict):
            raise UserError(f"{path}, row {number}: expected a JSON object, found {type(item).__name__}.")
        yield number, {column_key(key): value for key, value in item.items()}


def _parse_json(path: Path, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise UserError(f"{path}, row {line}: not valid JSON ({error.msg}, column {error.colno}).") from None
    except (RecursionError, ValueError) as error:
        raise UserError(f"{path}, row {first_line}: not valid JSON ({error}).") from None


def read_raw_rows(path: Path, schema: type[BaseModel]) -> Iterable[tuple[int, Row]]:
    """Return numbered rows, unchecked. The schema only tells a table's header from its title."""
    return _table_rows(path, schema) if path.suffix.lower() in TABLE_SUFFIXES else read_json_rows(path)


def validate_row(
    path: Path, number: int, row: Row, schema: type[Schema], left_out: Counter[str] | None = None
) -> Schema:
    """`left_out` counts what the row held that is not read."""
    try:
        return schema.model_validate(row, context=Counter() if left_out is None else left_out)
    except ValidationError as error:
        raise UserError(f"{path}, row {number}: {describe(error)}.") from None


def report_left_out(path: Path, left_out: Counter[str]) -> None:
    if left_out:
        warn(f"{path}: left out {', '.join(f'{count:,} {kind}' for kind, count in left_out.items())}.")


def read_rows(path: Path, schema: type[Schema]) -> list[tuple[int, Schema]]:
    """Return every row, checked against the schema, with its number in the file."""
    left_out = Counter[str]()
    rows = [(number, validate_row(path, number, row, schema, left_out)) for number, row in read_raw_rows(path, schema)]
    report_left_out(path, left_out)
    if not rows:
        raise UserError(f"{path}: has no rows.")
    return rows


def describe(error: ValidationError) -> str:
    """Return the first fault, in one line."""
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"])
    if first["type"] == "missing":
        return f"{place!r} is missing"
    cause = first["msg"].removeprefix("Value error, ")
    return f"{place!r}: {cause}" if place else cause


def cell_parts(cell: str) -> list[str]:
    return [part.strip() for part in re.split(r"[;\n]", cell) if part.strip()]


def split_names(value: object) -> Any:
    """Return a list of names, from a table's cell that holds JSON or separates them with semicolons."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.lstrip().startswith("[") else cell_parts(value)


Names = Annotated[list[str], BeforeValidator(split_names)]


def _answer_text(value: object) -> object:
    """Write a JSON boolean as a word, and a list as one would type it."""
    if isinstance(value, list):
        parts = (f"[{_answer_text(item)}]" if isinstance(item, list) else str(_answer_text(item)) for item in value)
        return f"[{', '.join(parts)}]" if value and isinstance(value[0], list) else ", ".join(parts)
    return str(value) if isinstance(value, bool) else value


def _count_no_value(answer: str, info: ValidationInfo) -> str:
    if NO_VALUE.fullmatch(answer.strip()) and info.context is not None:
        info.context[f"gold answer(s) {answer.strip()!r}, against which no reply can be checked"] += 1
    return answer


Answer = Annotated[str, BeforeValidator(_answer_text), AfterValidator(_count_no_value)]
