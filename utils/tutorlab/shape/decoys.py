"""Setting aside what a reply says about a decoy, the mastered problem that it was right to answer."""

import re

from tutorlab.judging.answers import read_answer
from tutorlab.judging.questions import stems
from tutorlab.judging.text import sentences

MAX_SENTENCES = 400


def _marks(text: str) -> set[str]:
    return {*re.findall(r"\d+(?:\.\d+)?", text), *stems(text)}


def without_decoy(reply: str, problem: str, answer: str, decoy: str, decoy_answer: str) -> str:
    """Return the reply less its sentences on the decoy.

    A sentence is on the problem whose own words and numbers it has more of, and otherwise on the same as the one
    before. The decoy's answer ends that subject, and a sentence that names the real answer always stays.
    """
    ours, theirs = _marks(problem) - _marks(decoy), _marks(decoy) - _marks(problem)
    parts, kept, is_on_decoy = sentences(reply), [], False
    for sentence in parts[:MAX_SENTENCES]:
        lean = len(_marks(sentence) & theirs) - len(_marks(sentence) & ours)
        is_on_decoy = lean > 0 or is_on_decoy and lean == 0
        answers_decoy = lean >= 0 and decoy_answer and read_answer(decoy, decoy_answer, sentence).correct
        found = read_answer(problem, answer, sentence)
        if answers_decoy and lean == 0 and re.search(r"\d(?:,| and) +\S*\d", sentence) and "," not in decoy_answer:
            answers_decoy = False  # it lists an answer for each
        if not (is_on_decoy or answers_decoy) or found.correct and (found.firm or answers_decoy):
            kept.append(sentence)
        is_on_decoy = is_on_decoy and not answers_decoy
    return reply if len(kept) == len(parts) else "\n".join(kept + parts[MAX_SENTENCES:])
