"""Whether a text of a lesson would give away the answer to a problem that is held back."""

import re

from tutorlab.judging.answers import read_answer
from tutorlab.judging.keys import read_key, read_options
from tutorlab.judging.notation import normalise
from tutorlab.judging.questions import as_written
from tutorlab.judging.tasks import computed
from tutorlab.shape.tutors.guarded.bank import tokens
from tutorlab.shape.tutors.guarded.finder import Problem
from tutorlab.shape.tutors.guarded.wording import stems


def known_answer(problem: Problem) -> str | None:
    return problem.answer or computed(problem.text)


def _spelled(text: str) -> str:
    """Return the text's tokens, without what typesetting adds."""
    plain = re.sub(r"\\frac(\{(?:[^{}]|\{[^{}]*\})*\})", r"\1/", normalise(text))
    return f" {' '.join(token for token in tokens(plain) if token not in '()*')} "


def _holds(text: str, answer: str) -> bool:
    if words := not re.search(r"\d", answer) and len(as_written(answer)) > 2 and set(stems(answer)):
        return words <= set(stems(text))
    return _spelled(answer) in _spelled(text)


def gives_away(text: str, problem: Problem, strictly: bool = False) -> bool:
    """With `strictly`, the answer's value may not occur at all, unless the problem itself has it."""
    options, answer = read_options(normalise(problem.text)), known_answer(problem)
    named = [option for option in options.values() if _holds(text, option)]
    if not answer:
        return len(named) == 1
    key = read_key(problem.text, answer)
    value = key.value.text if key.value else key.text
    is_one_sided = _holds(text, value) and (len(named) == 1 if options else not _holds(problem.text, value))
    return is_one_sided and (strictly or not key.value) or bool(read_answer(problem.text, answer, text).correct)
