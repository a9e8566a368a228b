"""The process in which a user's function runs, so that it can be timed out and cannot crash the lab."""

import asyncio
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_read, _written = set[str](), set[str]()


@cache
def _function(path: Path, name: str) -> Callable[..., Any]:
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True  # Python would miss an edit that keeps a file's size, within the same second
    module = sys.modules.setdefault(f"{path.stem}_tutor", ModuleType(f"{path.stem}_tutor"))
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    if not callable(function := getattr(module, name, None)):
        raise NameError(f"it has no function {name!r}")
    try:
        inspect.signature(function).bind([], [], "")
    except TypeError:
        raise TypeError(f"{name} must take (messages, mastered, conversation_id)") from None
    return function


def _described(error: BaseException, path: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    return f"{type(error).__name__}: {error}" + (f" ({path.name}, line {lines[-1]})" if lines else "")


def _note_opened(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and isinstance(arguments[0], str):
        (_written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else _read).add(os.path.abspath(arguments[0]))


def _inputs(path: Path) -> list[str]:
    """Return the user's files that the function has read so far, such as a prompt. Its own logs do not count."""
    near = (f"{path.parent}{os.sep}", f"{Path.cwd()}{os.sep}")
    return sorted(f for f in _read - _written if f.startswith(near) and "site-packages" not in f and f[-4:] != ".pyc")


def load(path: Path, name: str) -> tuple[list[Path], str]:
    """Return the files of the user's code that the function's file imports, and why it cannot be loaded, if so."""
    sys.addaudithook(_note_opened)
    try:
        _function(path, name)
    except BaseException as error:
        return [], _described(error, path)
    files = {Path(file) for module in list(sys.modules.values()) if (file := vars(module).get("__file__"))}
    return [file for file in files if file.is_relative_to(path.parent) and "site-packages" not in file.parts], ""


def call(path: Path, name: str, *arguments: object) -> tuple[str, str, list[str]]:
    """Return the reply; why there is none, if so; and the files that it may rest on."""
    try:
        reply = _function(path, name)(*arguments)
        reply = _loop().run_until_complete(reply) if inspect.isawaitable(reply) else reply
    except BaseException as error:
        return "", _described(error, path), []
    if not isinstance(reply, str):
        return "", f"{name} returned {type(reply).__name__}, not text.", []
    return str(reply), "", _inputs(path)


_loop = cache(asyncio.new_event_loop)
