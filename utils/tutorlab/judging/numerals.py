"""Numbers in words, in English and Chinese, written as digits where a text asserts them."""

import re
from decimal import Decimal

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
NUMBER_WORDS = {word: value for value, word in enumerate(SMALL.split())} | {
    word: 20 + 10 * place for place, word in enumerate(TENS)
}
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SHORT_SCALES = {"hundred": 100, "万": 10**4, "亿": 10**8}
PARTS = {word: value for value, word in enumerate(ORDINALS, 1) if value > 2} | {
    **{"half": 2, "halve": 2, "quarter": 4, "eleventh": 11, "twelfth": 12, "sixteenth": 16},
    **{"twentieth": 20, "hundredth": 100, "thousandth": 1000},
}

WORD = rf"(?:{'|'.join([*NUMBER_WORDS, *SCALES, 'hundred'])})\b"
WHOLE = rf"(?:a (?=hundred|thousand|million))?{WORD}(?:(?:[ -](?:and )?|(?<=and), |(?<=ion), ){WORD}){{0,12}}?"
DIGIT = rf"(?:{'|'.join(SMALL.split()[:10])}|oh)\b"
SPELLED = re.compile(
    r"(?P<lead>\b(?:is|are|be|equals|(?:comes?|equal|out) to|gets?|gives)\s|[:=]\s|^)(?P<minus>minus |negative )?"
    rf"(?:(?:(?P<mixed>{WHOLE}) and )?(?P<top>an?|{WORD}(?:-{WORD})?)[ -](?P<part>{'|'.join(PARTS)})s?"
    rf"|(?P<whole>{WHOLE})(?: point(?P<decimals>(?: {DIGIT})+)| (?:over|out of) (?P<bottom>{WHOLE}))?)"
    rf"(?=\s*(?:[.!;]|,(?! {WORD})|$)|(?<!one)(?<!two) (?!{WORD})[a-z]+[.!]?$)",
    re.I | re.M,
)
ANYWHERE = re.compile(
    r"(?P<lead>)\b(?P<minus>negative )?"
    rf"(?:(?:(?P<mixed>{WHOLE}) and )?(?P<top>{WORD})[ -](?P<part>{'|'.join(PARTS)})s?\b"
    rf"|(?P<whole>{WHOLE}(?![ -](?:and )?{WORD}))(?: point(?P<decimals>(?: {DIGIT})+)| over (?P<bottom>{WORD}))?)",
    re.I,
)
COUNTING = re.compile(
    rf"(?<![\w-])(?!(?:zero|one|two|three)\b)(?:(?:{'|'.join(TENS)})-)?(?:{'|'.join(NUMBER_WORDS)})\b(?= [a-z]{{3}})",
    re.I,
)
"""As in "five buses". The smallest numbers are too common in prose to be taken for values."""
SCALED = re.compile(rf"(?<![\d.])(\d{{1,15}}(?:\.\d{{1,15}})?) ?({'|'.join([*SCALES, *SHORT_SCALES])})(?![a-z])", re.I)
HAN_NUMBER = "[零〇一二两三四五六七八九十百千万亿]{1,30}(?:点[零一二三四五六七八九]{1,20})?"
HAN = re.compile(
    r"(?:(?<=[是为于有得:=])|(?<=\bis)|^) ?(?P<minus>负)?"
    rf"(?:(?P<mixed>{HAN_NUMBER})又)?(?:(?P<bottom>{HAN_NUMBER})分之)?"
    rf"(?P<top>{HAN_NUMBER})(?<![是为有得]一(?=[\u4e00-\u9fff]))(?=[\u4e00-\u9fff]{{0,3}}(?:[。！.!,;]|$))",
    re.M,
)


def _whole(words: str) -> int:
    total = group = 0
    for word in re.findall(WORD, words.lower()):
        if word in SCALES:
            total, group = total + SCALES[word] * (group or 1), 0
        else:
            group = 100 * (group or 1) if word == "hundred" else group + NUMBER_WORDS[word]
    return total + group


def _english(match: re.Match[str]) -> str:
    if match["part"]:
        bottom = PARTS[match["part"].lower()]
        number = f"{_whole(match['mixed'] or '') * bottom + (_whole(match['top']) or 1)}/{bottom}"
    elif match["decimals"]:
        number = f"{_whole(match['whole'])}.{''.join(str(_whole(digit)) for digit in match['decimals'].split())}"
    else:
        number = f"{_whole(match['whole'])}" + (f"/{_whole(match['bottom'])}" if match["bottom"] else "")
    return f"{match['lead']}{'-' if match['minus'] else ''}{number}"


def _chinese(match: re.Match[str]) -> str:
    from cn2an import cn2an

    def read(part: str) -> Decimal:
        return Decimal(str(cn2an("一百" if match[part] == "百" else match[part], "smart"))).normalize()

    try:
        top = read("top") + (read("mixed") * read("bottom") if match["mixed"] and match["bottom"] else 0)
        under = "" if not match["bottom"] else "%" if match["bottom"] == "百" else f"/{read('bottom'):f}"
    except (ValueError, LookupError):  # not a number after all, as 千万 ("by all means") is not
        return match[0]
    return f" {'-' if match['minus'] else ''}{top:f}{under}"


def in_digits(text: str) -> str:
    text = SCALED.sub(lambda m: f"{(Decimal(m[1]) * (SCALES | SHORT_SCALES)[m[2].lower()]).normalize():f}", text)
    text = re.sub(r"(?i:(?:(?<=\bis )|(?<=\bare )|(?<=\bbe )|(?<=[:=] )|^)minus |\bnegative |负)(?=\.?\d)", "-", text)
    text = re.sub(r"百分之(\d+(?:\.\d+)?)", r"\1%", text)
    return COUNTING.sub(lambda match: str(_whole(match[0])), HAN.sub(_chinese, SPELLED.sub(_english, text)))


def all_in_digits(text: str) -> str:
    """Write every number word as digits, wherever it stands. "One" stays, since it is mostly no number."""
    return ANYWHERE.sub(lambda match: match[0] if match[0].lower() == "one" else _english(match), in_digits(text))
