"""The stages of a run folder: each one's table, and the record of what it was made from."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from tutorlab.errors import UserError
from tutorlab.io.files import Row, digest_files, write_jsonl, write_text
from tutorlab.io.fingerprints import are_unchanged, to_rows
from tutorlab.io.readers import describe
from tutorlab.profiles import Profile
from tutorlab.run import version1
from tutorlab.run.manifest import read_manifest


@dataclass(frozen=True)
class Origin:
    """What a stage was made from. It is stored as `records/settings/NAME.json`."""

    notebook: str
    place: int
    """Among the notebook's stages."""
    fingerprint: str
    """Of the function that made it, and of that function's arguments."""
    files: dict[str, str]
    """A hash of each file that was read in making it, by its path from the project's data folder."""
    has_errors: bool
    inputs: str
    """The hash of the run's settings and data when the stage was last made or checked."""
    upstream: dict[str, str]
    """At that time, a hash of each stage that its notebook had loaded."""
    rows: str = ""
    """A hash of its table."""

    def matches(self, fingerprint: str) -> bool:
        return fingerprint == self.fingerprint and are_unchanged(self.files)


class Stages:
    """`inputs` is the hash of the run's settings and data. `has_new_data` rules out the stages of version 1."""

    def __init__(self, folder: Path, profile: Profile, inputs: str, has_new_data: bool = False) -> None:
        self.records, self.profile, self.inputs, self.has_new_data = folder / "records", profile, inputs, has_new_data

    def table_file(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w .+-]{0,99}", name):
            raise UserError(f"A stage cannot be named {name!r}. It names a file, so use letters, digits, _ and -.")
        return self.records / f"{name}.jsonl"

    def origin_file(self, name: str) -> Path:
        return self.records / "settings" / f"{self.table_file(name).stem}.json"

    def origin(self, name: str) -> Origin | None:
        path = self.origin_file(name)
        if not (path.exists() and self.table_file(name).exists()):
            return None
        try:
            return Origin(**json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            raise UserError(f"{path} is damaged. Delete it, and run the stage's notebook again.") from None

    def rows_hash(self, name: str) -> str:
        return origin.rows if (origin := self.origin(name)) else ""

    def is_from_version_1(self, name: str) -> bool:
        return not (self.has_new_data or self.origin(name)) and version1.is_current(self.records, name, self.profile)

    def is_current(self, name: str) -> bool:
        """Return whether the stage is known to follow from the run's settings, data and other stages."""
        if not (origin := self.origin(name)):
            return self.is_from_version_1(name)
        # A stage of version 1 has no hash. It keeps its rows when it is taken over.
        same = (stored in ("", self.rows_hash(other)) for other, stored in origin.upstream.items())
        return origin.inputs == self.inputs and all(same)

    def names(self) -> list[str]:
        """Return every stage in the folder, current or not, in the order of the notebooks."""

        def order(name: str) -> tuple[str, int]:
            if origin := self.origin(name):
                return origin.notebook, origin.place
            return version1.NOTEBOOK_OF[name], list(version1.NOTEBOOK_OF).index(name)

        found = sorted(path.stem for path in self.records.glob("*.jsonl"))
        known = {path.stem for path in self.records.glob("settings/*.json")} | version1.NOTEBOOK_OF.keys()
        return sorted((name for name in found if name in known), key=order)

    def rows(self, name: str) -> Iterator[Row]:
        is_old = not self.origin(name)
        path = self.table_file(version1.source_of(name) if is_old else name)
        with path.open(encoding="utf-8") as file:
            for number, line in enumerate(file, 1):
                try:
                    row = json.loads(line)
                except ValueError:
                    raise UserError(f"{path}, row {number}: not valid JSON. Run the stage's notebook again.") from None
                yield version1.upgraded(name, row) if is_old else row

    def read(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(self.rows(name))

    def write(self, name: str, table: pd.DataFrame, origin: Origin) -> None:
        """Save the table. Its origin is removed first and written last, so that a kill leaves no false one."""
        path = self.origin_file(name)
        for old in (path, path.with_suffix(".txt"), path.with_suffix(".failed")):
            old.unlink(missing_ok=True)
        write_jsonl(self.table_file(name), to_rows(table))
        self.write_origin(name, replace(origin, rows=digest_files([self.table_file(name)])))

    def write_origin(self, name: str, origin: Origin) -> None:
        write_text(self.origin_file(name), json.dumps(asdict(origin), indent=1) + "\n")


def stages_of(folder: Path) -> Stages:
    """Return a finished run's stages, under the settings that its manifest records."""
    if not (manifest := read_manifest(folder)):
        raise UserError(f"{folder} is not a run folder: it has no manifest.json.")
    try:
        profile = Profile.model_validate(manifest.get("profile"))
    except ValidationError as error:
        raise UserError(f"{folder / 'manifest.json'}: its profile is unreadable: {describe(error)}.") from None
    return Stages(
        folder, profile, manifest.get("inputs", ""), version1.has_new_data(manifest, manifest.get("data", {}))
    )
