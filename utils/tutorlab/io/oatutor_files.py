"""The JSON files of OATutor's content, from a folder or an archive, and the shape of what they hold."""

import json
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from tutorlab.errors import UserError
from tutorlab.io.readers import describe

MAX_FILE_BYTES = 50_000_000
WANTED = re.compile(
    r"(?:^|/)(?:(?P<index>coursePlans|skillModel)|content-pool/(?P<problem>[^/]+)/(?:(?P=problem)"
    r"|steps/(?P<step>[^/]+)/(?:(?P=step)|tutoring/(?P=step)(?P<pathway>DefaultPathway))))\.json$"
)
Shape = TypeVar("Shape")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    variabilization: dict[str, list[str]] | None = None


class Problem(_Part):
    title: str | None = None
    body: str | None = None
    lesson: str = ""
    lesson_id: str = ""
    course_name: str = ""
    license: str = ""


class Step(_Part):
    step_title: str | None = None
    step_body: str | None = None
    step_answer: list[str] = []
    answer_latex: str | None = None
    problem_type: str = "TextBox"
    answer_type: str = ""
    choices: list[str] | None = None


class Hint(_Part):
    title: str | None = None
    text: str | None = None
    hint_answer: list[str] = []
    sub_hints: list["Hint"] = []


class Lesson(_Part):
    id: str = ""
    name: str = ""
    topics: str = ""
    learning_objectives: dict[str, Any] = {}


class Plan(_Part):
    course_name: str
    lessons: list[Lesson] = []


@dataclass
class File:
    name: str = ""
    content: bytes = b"[]"

    def parsed(self, shape: type[Shape]) -> Shape:
        try:
            return _adapter(shape).validate_python(json.loads(self.content))
        except ValidationError as error:
            raise UserError(f"{self.name}: {describe(error)}.") from None
        except ValueError as error:
            raise UserError(f"{self.name}: not valid JSON ({error}).") from None


@dataclass
class Content:
    indexes: dict[str, File] = field(default_factory=dict)
    """`coursePlans` and `skillModel`."""
    problems: dict[str, File] = field(default_factory=dict)
    steps: dict[str, dict[str, File]] = field(default_factory=lambda: defaultdict(dict))
    """By problem, and then by step."""
    pathways: dict[tuple[str, str], File] = field(default_factory=lambda: defaultdict(File))
    """Each step's hints."""


def _members(source: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    """Yield each file's name, size and reader. An archive is never unpacked, so its names are never used as paths."""
    if source.is_dir():
        top = source.resolve().parent if source.resolve().name == "content-pool" else source
        for path in top.rglob("*.json"):
            yield path.as_posix(), path.stat().st_size, path.read_bytes
    elif not source.exists():
        raise UserError(f"{source}: there is no such folder or archive.")
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as zipped:
            for info in zipped.infolist():
                yield info.filename, info.file_size, partial(zipped.read, info)
    else:
        with tarfile.open(source) as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield member.name, member.size, file.read


def read_content(source: Path) -> Content:
    content = Content()
    try:
        for name, size, read in _members(source):
            if not (match := WANTED.search(name)):
                continue
            if size > MAX_FILE_BYTES:
                raise UserError(f"{name}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
            file = File(name, read())
            if match["index"]:
                if content.indexes.setdefault(match["index"], file) is not file:
                    raise UserError(f"{source} has two copies of {match['index']}.json. Name the folder of one.")
            elif match["pathway"]:
                content.pathways[match["problem"], match["step"]] = file
            elif match["step"]:
                content.steps[match["problem"]][match["step"]] = file
            else:
                content.problems[match["problem"]] = file
    except (tarfile.TarError, zipfile.BadZipFile, EOFError):
        raise UserError(f"{source}: neither a folder nor a whole tar or zip archive.") from None
    if not content.problems or "coursePlans" not in content.indexes:
        raise UserError(f"{source}: OATutor's content has content-pool/ and coursePlans.json, and this lacks one.")
    return content
