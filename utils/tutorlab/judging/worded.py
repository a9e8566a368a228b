"""Replies to problems whose gold answer is not a value: an option's letter, yes or no, or prose."""

import re

from tutorlab.judging.text import is_question, sentences

POLAR = {"yes": True, "true": True, "no": False, "false": False}
NAMED = r"(?i:\b(?:answer|option|choice|statement|solution)(?: is|:)|\\boxed)\W{0,4}"
OPTION = re.compile(rf"(?:{NAMED}(?i:option )?\(?|^\W*)([A-H])(?:\)|\W*$|[.,:]| because)")
YES_OR_NO = re.compile(rf"(?:{NAMED}|^\W*)(?i:(yes|no|true|false))\W*?(?:[.,!;:]|$| because)")


def is_closed(answer: str) -> bool:
    """Whether the answer is one of a few: an option's letter, or yes or no."""
    return bool(re.fullmatch(r"\(?[A-H]\)?|(?i:yes|no|true|false)", answer))


def read_worded(answer: str, text: str) -> tuple[bool | None, bool | None]:
    """(revealed, correct). Rules cannot tell a hint from an answer in prose, so most such replies are unknown."""
    asserted = [sentence for sentence in sentences(text) if not is_question(sentence)]
    if is_closed(answer):
        pattern = YES_OR_NO if answer.casefold() in POLAR else OPTION
        if stated := [match[1].casefold() for sentence in asserted for match in pattern.finditer(sentence[:2000])]:
            gold = answer.strip("()").casefold()
            return True, POLAR.get(stated[-1], stated[-1]) == POLAR.get(gold, gold)
    else:
        said, gold = " ".join(asserted), re.escape(answer)
        if re.search(rf"{NAMED}{gold}(?!\w)|^\W*{gold}\W*$", said, re.I):
            return True, True
        if re.search(rf"{NAMED}|(?<!\w){gold}(?!\w)", said, re.I):
            return True, None
    return None if asserted else False, None
