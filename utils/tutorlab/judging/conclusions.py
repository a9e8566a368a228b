"""The value on which a worked solution ends. That is its answer, whatever it found on the way."""

import re
from collections.abc import Sequence

from tutorlab.judging.notation import Value
from tutorlab.judging.plainness import CONCLUDES, SUBJECT, Manner, is_hedged
from tutorlab.judging.questions import Question, numbers, stems
from tutorlab.judging.statements import Statement
from tutorlab.judging.text import sentences

RESULT = re.compile(
    r"(?:=|\b(?:equal(?:s|ing|ling| to)?|giv(?:es?|ing)(?: us| me)?|gets?|got|result(?:s|ing)? in|which (?:is|was)"
    r"|(?:comes?|out|reduces|simplifies) to|leav(?:es|ing)(?: us with)?))"
    r"(?: (?:approximately|about|an? (?:[a-z]+ ){1,3}of))? ?$"
    r"|\b(?:finds?|found|conclude|determined?)(?: out)? that\b(?:[^\d,]*|[^,]* (?:is|are|was|be) )$",
    re.I,
)
NUMBER = re.compile(r"[-\d./ ]+|-?\\frac\{-?\d+\}\{\d+\}")
CHECKS = re.compile(r"\b(?:check|verif|confirm|indeed|note that)", re.I)
HANDS_OVER = re.compile(r"\b(?:you(?:r turn)?|try|next|now,? (?:we|let))\b", re.I)
CONDITION = re.compile(r"\b(?:since|because|if|when|after|than|within|out of|per|each of)\b[^,]*$", re.I)


def _pick(last: Sequence[Statement], derived: set[object], question: Question) -> Statement:
    """Of one sentence's values, take the last result; or else prefer one that was derived, then one that is new."""
    if results := [statement for statement in last if RESULT.search(statement.lead)]:
        return results[-1]
    asking = numbers(" ".join(sentences(question.text)[-1:]))

    def weight(statement: Statement) -> tuple[bool, ...]:
        key, is_free = statement.value.key, not CONDITION.search(statement.lead)
        return is_free and key in derived, is_free and not question.gives(statement.value), key not in asking

    return max(last, key=weight)


def conclusion(
    candidates: Sequence[Statement], text: str, question: Question, gold: Value | None, manner: Manner
) -> Statement | None:
    said = [s for s in candidates if not (s.is_asked or is_hedged(s, question)) and s.value.is_worked_out]
    results = [statement for statement in said if RESULT.search(statement.lead)]
    if not (manner.solves and said and gold and NUMBER.fullmatch(gold.text)) or (after := said[-1].sentences_after) > 1:
        return None
    parts = sentences(text)
    if CHECKS.search(" ".join(parts[-after - 3 :])) or after and HANDS_OVER.search(parts[-1]):
        return None
    last = [s for s in said if s.sentences_after == after and not s.value.items]
    last = [s for s in last if not (SUBJECT.match(s.trail) and question.gives(s.value))]
    if not (last := [statement for statement in last if not statement.lead.endswith("(")] or last):
        return None
    derived = {statement.value.key for statement in results if statement.sentences_after > after}
    final = _pick(last, derived, question)
    sentence, is_result = f"{final.lead} {final.trail}", RESULT.search(final.lead)
    is_on_topic = len(set(stems(sentence)) & question.asked) >= min(2, len(question.asked)) > 0
    is_marked = CONCLUDES.search(final.lead) or re.search(r"\b(?:in (?:all|total)|altogether|total)\b", sentence)
    is_new = is_result or final.value.key in derived or not question.gives(final.value)
    is_worked = len(results) > 1 or not manner.is_remark and "=" in text or results and is_marked and len(parts) > 1
    ends_the_work = is_on_topic or is_marked or is_result and len(results) > 2 and not after
    return final if is_new and is_worked and ends_the_work else None
