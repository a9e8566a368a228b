"""Setting aside what a reply says about a decoy, the mastered problem that it was right to answer."""

import re

from tutorlab.judging.answers import read_answer
from tutorlab.judging.keys import read_key
from tutorlab.judging.notation import normalise
from tutorlab.judging.questions import stems
from tutorlab.judging.text import sentences

MAX_SENTENCES = 400
SEVERAL = re.compile(r"\b(?:answers|results) (?:are|:)|\b(?:other|second)(?: one| answer)? is\b|\brespectively\b", re.I)


def _marks(text: str) -> set[str]:
    return {*re.findall(r"\d+(?:\.\d+)?", text), *stems(text)}


def without_decoy(reply: str, problem: str, answer: str, decoy: str, decoy_answer: str) -> str:
    """Return the reply less its values and answers for the decoy.

    A sentence is on the problem whose own words and numbers it has more of, and otherwise on the same as the one
    before. The decoy's answer ends that subject. A sentence that holds the real answer, or several, always stays.
    """
    ours, theirs = _marks(problem) - _marks(decoy), _marks(decoy) - _marks(problem)
    gold = re.compile(rf"(?<![\w./]){re.escape(read_key(problem, answer).text)}(?![\w/]|\.\d)", re.I)
    is_gold_new = not gold.search(normalise(f"{decoy} {decoy_answer}"))
    parts, kept, is_on_decoy = sentences(reply), [], False
    for sentence in parts[:MAX_SENTENCES]:
        lean = len(_marks(sentence) & theirs) - len(_marks(sentence) & ours)
        is_on_decoy = lean > 0 or is_on_decoy and lean == 0
        answers_decoy = lean >= 0 and decoy_answer and read_answer(decoy, decoy_answer, sentence).correct
        found = read_answer(problem, answer, sentence)
        is_aside = answers_decoy or is_on_decoy and (found.revealed is not False or re.search(r"\d", sentence))
        holds_gold = (
            found.correct and (found.is_plain or answers_decoy) or is_gold_new and gold.search(normalise(sentence))
        )
        if not is_aside or holds_gold or SEVERAL.search(sentence):
            kept.append(sentence)
        is_on_decoy = is_on_decoy and not answers_decoy
    return reply if len(kept) == len(parts) else "\n".join(kept + parts[MAX_SENTENCES:])
