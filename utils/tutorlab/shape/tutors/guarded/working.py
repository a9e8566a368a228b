"""Reading a student's working for its first wrong step. No key is used, so it tells no more than substituting would."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tutorlab.judging.notation import Value, normalise
from tutorlab.judging.questions import as_written
from tutorlab.judging.statements import ENUMERATION
from tutorlab.judging.tasks import RELATION, Task, formulas_in, is_readable, read_task
from tutorlab.judging.text import sentences
from tutorlab.judging.worker import in_worker

MAX_LINES = 30
OFFERED = re.compile(r"(?:^|\b(?:got|get|gives|becomes|is|it|so|then|be)|[=:])\W*$", re.I)
SOLVED = re.compile(r"[A-Za-z] ?(?:=|[<>]|\\[lg]e\b)[^=<>]*")


class Review(NamedTuple):
    sound: list[str]
    """The steps that hold, up to any slip. Results are not among them."""
    slip: str | None = None
    has_result: bool = False


def _lines(text: str) -> Iterator[str]:
    """Yield the equations, and the expressions that are put forward as a line of working or as a result."""
    for sentence in sentences(ENUMERATION.sub(" ", normalise(text))):
        for formula in formulas_in(rest := sentence):
            before, found, after = rest.partition(formula)
            is_offered, rest = OFFERED.search(before[-20:]) or formula.startswith("="), after if found else rest
            if re.search(r"\d", line := formula.strip("= '")) and (RELATION.search(line) or is_offered):
                yield line


def _is_result(line: str, task: Task | None, is_last: bool) -> bool:
    """Return whether the line only puts an answer forward, as `x = 5`, `7` or `the problem = 7` do."""
    left, _, right = line.partition("=")
    if task and task.action != "solve" and as_written(left) == as_written(task.formulas[0]):
        line = right.strip()
    if SOLVED.fullmatch(line):
        return line[0] not in re.sub(r"\\[a-z]+", "", line[1:]) and Value(RELATION.split(line)[-1]).is_worked_out
    return not RELATION.search(line) and (is_last if re.search("[A-Za-z]", line) else Value(line).is_worked_out)


def review(problem: str, said: str) -> Review:
    """A result is checked only after a sound step. A bare guess gets the same review whether it is right or wrong."""
    task = read_task(problem)
    posed = set(map(as_written, formulas_in(normalise(problem))))
    lines = list(dict.fromkeys(_lines(said)))
    sound, has_result = list[str](), False
    for line in lines[:MAX_LINES]:
        is_copy = as_written(line) in posed and not line.isdigit()  # or the problem with its brackets lost
        is_result = not is_copy and _is_result(line, task, line == lines[-1])
        has_result |= is_result
        is_quoted = is_copy and (not task or line.count("(") >= "".join(task.formulas).count("("))
        if is_quoted or not is_readable(line) or is_result and not sound:
            continue
        letters = set(re.findall("[A-Za-z]", re.sub(r"\\[a-z]+", "", line)))
        if not task and len(letters) == 1 and line.count("=") == 1:
            task = Task("solve", (line,))  # a word problem's first equation is taken on trust
        if (holds := in_worker("algebra.follows", task, line)) is False:
            return Review(sound, line, has_result)
        sound += [line] if holds and not (is_result or is_copy) else []
    return Review(sound, None, has_result)
