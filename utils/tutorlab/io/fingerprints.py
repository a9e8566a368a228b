"""Hashing the arguments of a stage by their contents: tables, settings, files, models, and a user's code."""

import dataclasses
import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from tutorlab.errors import UserError
from tutorlab.io.files import Row, digest, digest_contents
from tutorlab.io.paths import DATA


def to_rows(table: pd.DataFrame) -> list[Row]:
    """Return the table's rows, with None for every kind of missing value."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def digest_value(value: object) -> str:
    """Return a hash that changes when the value does, and is the same in another process or folder.

    A class can say what matters about it in a method `fingerprint`. A dataclass field with `compare=False` is left
    out, as is any setting at its default, so that adding a setting does not make stored stages stale.
    """
    return digest(_Describer().describe(value))


def file_hashes(paths: set[Path]) -> dict[str, str]:
    names = (path.relative_to(DATA) if path.is_relative_to(DATA) else path.absolute() for path in paths)
    return {name.as_posix(): digest_contents(DATA / name) for name in sorted(names)}


def are_unchanged(hashes: Mapping[str, str]) -> bool:
    """Return whether the files still have these `file_hashes`."""
    return all(digest_contents(DATA / name) == stored for name, stored in hashes.items())


def check_distinct(labelled: Iterable[tuple[str, object]]) -> None:
    """Refuse two different values that tables would show under one label."""
    first: dict[str, object] = {}
    for label, value in labelled:
        if first.setdefault(label, value) is not value and digest_value(first[label]) != digest_value(value):
            raise UserError(f"Two different things are both named {label}. Give them different names.")


def _is_users_code(value: type | FunctionType) -> bool:
    package = (value.__module__ or "").partition(".")[0]
    file = Path(getattr(sys.modules.get(value.__module__), "__file__", None) or "")
    is_installed = package == "tutorlab" or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return package == "__main__" or not (is_installed or package in sys.stdlib_module_names)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(part) for part in code.co_consts if isinstance(part, CodeType)))


class _Describer:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[object, str]] = {}
        """Each object's hash, by its id. Holding the object keeps its id from being used again."""

    def describe(self, value: Any) -> object:
        if value is None or isinstance(value, str | int | float):
            return value
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            self._seen[id(value)] = value, digest(self._parts(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> object:
        match value:
            case type() | FunctionType():
                return value.__name__, self._code(value) if _is_users_code(value) else None
            case pd.DataFrame():
                lines = (json.dumps(row, sort_keys=True, default=self.describe) for row in to_rows(value))
                return [hashlib.sha256(line.encode()).hexdigest() for line in lines]
            case pd.Series() | np.ndarray() | np.generic():
                return self.describe(value.tolist())
            case Path():
                return digest_contents(value)
            case Mapping():
                return [[self.describe(key), self.describe(item)] for key, item in value.items()]
            case list() | tuple():
                return list(map(self.describe, value))
            case set() | frozenset():
                return sorted(map(self.describe, value), key=str)
            case CodeType():
                return self.describe([value.co_code.hex(), value.co_names, value.co_consts])
            case MethodType():
                return self.describe([value.__func__, value.__self__])
            case partial():
                return self.describe([value.func, value.args, value.keywords])
            case ModuleType():
                return value.__name__
        return self.describe([type(value), self._state(value)])

    def _state(self, value: Any) -> object:
        if hasattr(value, "fingerprint"):
            return value.fingerprint()
        if isinstance(value, BaseModel):
            return {name: item for name, item in value if item != type(value).model_fields[name].default}
        if dataclasses.is_dataclass(value):
            parts = ((part, getattr(value, part.name)) for part in dataclasses.fields(value) if part.compare)
            return {p.name: item for p, item in parts if type(item) is not type(p.default) or item != p.default}
        if _is_users_code(type(value)) and hasattr(value, "__dict__"):
            return vars(value)
        return repr(value)  # which may hold an address: the stage is then never reused, and that is safe

    def _code(self, value: type | FunctionType) -> object:
        """Describe a user's class or function by its code, and by the variables that the code reads."""
        if isinstance(value, type):
            written = ("__init__", "__post_init__", "__call__")
            members = {n: m for n, m in vars(value).items() if not n.startswith(("__", "_abc")) or n in written}
            if dataclasses.is_dataclass(value):  # its constructor is generated, and only its defaults matter
                members["__init__"] = [part.default for part in dataclasses.fields(value) if part.name in members]
            # Properties, static methods and cached properties each wrap a function.
            inner = ("fget", "__func__", "func")
            unwrapped = [next((getattr(m, n) for n in inner if hasattr(m, n)), m) for m in members.values()]
            return self.describe([value.__bases__, list(members), unwrapped])
        read = {name: value.__globals__[name] for name in sorted(_names(value.__code__) & value.__globals__.keys())}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return self.describe([value.__code__, value.__defaults__, value.__kwdefaults__, read, enclosed])
