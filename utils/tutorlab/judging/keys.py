"""A problem's gold answer, as the rules read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from string import ascii_uppercase

from tutorlab.io.readers import NO_VALUE
from tutorlab.judging.notation import Value, normalise, parse_value
from tutorlab.judging.numerals import in_digits
from tutorlab.judging.questions import read_question
from tutorlab.judging.statements import SPAN, unboxed
from tutorlab.judging.units import unit_at
from tutorlab.judging.variables import as_algebra, variables_in

POLAR = {"yes": True, "true": True, "no": False, "false": False}
POLAR |= {"是": True, "对": True, "正确": True, "否": False, "不是": False, "错": False, "错误": False}
OPTION_LABEL = re.compile(r"(?:(?<=[\s?？:。,;])|^)\(?([A-Za-z])(?:\)|[.:,](?= )|\.(?![a-z]\.))\s*")
WITH_UNIT = re.compile(
    r"([-\d./:\\{}a-z *^]*?[\d}i])"
    r"(%|[\uf000-\uf3ff]+|(?: ?[\u4e00-\u9fff]{1,4})|(?: [A-Za-z][A-Za-z./]+(?:\^\d)?){1,3})"
)
RELATION = re.compile(r"[<>]|\\[lg]e\b|\\infty|\\cup|^\[[^\[\]()]*\)$|^\([^\[\]()]*\]$")
ABOUT_INTERVALS = re.compile(r"[<>]|\\[lg]e\b|\b(?:intervals?|inequalit\w+|domain|range)\b|区间", re.I)
DECIMAL_COMMA = re.compile(r"-?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+")
THOUSANDS_POINT = re.compile(r"-?[1-9]\d{0,2}(?:\.\d{3})+")


@dataclass(frozen=True)
class Key:
    text: str
    value: Value | None
    """None if the answer is in words."""
    variables: frozenset[str]
    unit: str = ""
    """It is "%" for a percentage."""
    is_region: bool = False
    """Whether it is an inequality or an interval."""
    options: dict[str, str] = field(default_factory=dict)
    """Of a multiple-choice problem, by letter."""
    letter: str = ""
    """The right option's."""

    @property
    def is_closed(self) -> bool:
        """Whether it is one of a few: an option, or yes or no."""
        return bool(self.letter) or self.text.casefold() in POLAR


def read_options(problem: str) -> dict[str, str]:
    """Return the options that a normalised problem lists under consecutive letters."""
    labels: list[re.Match[str]] = []
    best = labels
    for label in OPTION_LABEL.finditer(problem):
        if labels and ord(label[1]) == ord(labels[-1][1]) + 1:
            labels.append(label)
        elif label[1] in "Aa" or len(labels) < 2:
            labels = [label]
        best = labels if len(labels) >= len(best) else best
    ends = [label.start() for label in best[1:]] + [len(problem)]
    texts = [problem[label.end() : end].strip().partition("\n")[0] for label, end in zip(best, ends, strict=False)]
    options = {label[1].upper(): text.strip(" ,;.") for label, text in zip(best, texts, strict=True)}
    return options if len(options) > 1 and all(options.values()) else {}


def _final_answer(answer: str) -> str:
    """Return the answer alone, from a gold answer that may be a whole solution."""
    text = unboxed(normalise(answer.rpartition("####")[2]))
    text = text.rpartition(" final answer: ")[2].partition("\n")[0] if " final answer: " in text else text
    text = re.sub(r"^(?:the )?(?:final )?(?:solution|answer)s?(?: is| are)?:?\s+", "", text.strip(), flags=re.I)
    return " ".join(text.strip(" .。").split())


def _as_value(text: str, problem: str) -> Key:
    question = read_question(problem)
    variables = question.variables | variables_in(re.sub(r"^(-?[\d.]+)(?=[a-z/^23]+$)", r"\1 ", text))
    written, unit = as_algebra(in_digits(text), variables).strip(), ""
    if (match := WITH_UNIT.fullmatch(written)) and not re.search(r"(?<![\\a-z])[a-z]{2}", match[1]):
        written, unit = match[1], "%" if match[2] == "%" else unit_at(match[2])
    is_prose = re.search(r"[^\W\d_]{3}|[\u4e00-\u9fff]", SPAN.sub("", written)) or not re.search(
        r"\d|\b[A-Za-z]\b|\\", written
    )
    if is_prose or not SPAN.search(written) or NO_VALUE.fullmatch(text):
        return Key(text, None, question.variables)
    value = parse_value(written)
    is_interval = len(value.items) == 2 and written[0] in "([" and not value.items[0].items
    is_interval = is_interval and not re.search(r"\b(?:pair|point|vertex|corner)s?\b", question.text, re.I)
    is_region = bool(RELATION.search(written) or is_interval and ABOUT_INTERVALS.search(question.text))
    variables |= set(re.findall(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])", written))
    return Key(text, Value(written) if is_region else value, variables, unit, is_region)


@lru_cache(maxsize=4096)
def read_key(problem: str, answer: str) -> Key:
    text, options = _final_answer(answer), read_options(normalise(problem))
    labelled = re.fullmatch(r"(?i:option )?\(?([A-Za-z])(?:[).:] ?(.*))?", text)
    by_text = [letter for letter, option in options.items() if option.casefold() == text.casefold()]
    if labelled and labelled[1].upper() in options and not by_text:
        letter = labelled[1].upper()
    elif labelled and not labelled[2] and labelled[1] in ascii_uppercase[:10] and not by_text:
        return Key(labelled[1], None, frozenset(), letter=labelled[1])  # the options are not in the text
    else:
        letter = next(iter(by_text), "")
    return replace(_as_value(options.get(letter, text), problem), options=options if letter else {}, letter=letter)


def with_decimal_points(answers: Sequence[str]) -> list[str]:
    """Return a file's gold answers in English notation, if they show that it writes 7,5 and 3.000 for 7.5 and 3000."""
    bare = [answer.strip() for answer in answers]
    for_commas = any(re.fullmatch(r"-?(?:0,\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,})", a) for a in bare)
    has_both = any(re.fullmatch(r"\d+,\d{1,2}", a) for a in bare) and any(map(THOUSANDS_POINT.fullmatch, bare))
    for_points = any(re.search(r"\d\.\d", a) and not (THOUSANDS_POINT.fullmatch(a) or "," in a) for a in bare)
    if for_points or not (for_commas or has_both):
        return list(answers)
    is_foreign = [DECIMAL_COMMA.fullmatch(a) or THOUSANDS_POINT.fullmatch(a) for a in bare]
    return [a.replace(".", "").replace(",", ".") if found else a for a, found in zip(answers, is_foreign, strict=True)]
