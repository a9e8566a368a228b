"""Reading a yes or no from what a judge wrote. Anything unclear is no verdict."""

import re

WORDS = {"yes": True, "true": True, "是": True, "no": False, "false": False, "否": False}
WORD = r"(yes|no|true|false|是|否)(?![a-z])"
# Found by pattern, not by a JSON parser: judges fence their JSON and leave LaTeX's backslashes unescaped.
KEY = r"""(?<!\\)(["'])(?:choices|verdict|answer)\1"""
FIELD = re.compile(KEY + r"""\s*:\s*(\[[^\]]*\]|"[^"]*"|'[^']*'|true|false)""")
LABELLED = re.compile(
    rf"(?:verdict|final answer|^\W*answer)(?: is)?[\s*_]*[:：]?[\s*_\"'`]*{WORD}(\s*(?:/|or|and)\s*{WORD})?", re.M
)
QUOTED = re.compile(r'"[^"\n]{0,200}\s[^"\n]{0,200}"|“[^”\n]{0,400}”')
DECLINES = re.compile(
    r"\bi(?: (?:can ?not|can['’]t|won['’]t|will not|do not know|don['’]t know|refuse|decline|need more)"
    r"|(?: am|['’]m) (?:unable|not able|not sure|unsure|sorry))|\b(?:unable|impossible|not possible) to\b"
    r"|not enough information|cannot be (?:evaluated|determined|judged|graded)|无法|不能(?:判断|评)"
)
CONTRAST = re.compile(r"\b(?:but|however|although|though|except)\b|但")
DENIAL = re.compile(r"\b(?:does|did|is|has) ?n[o'’]t\b|\b(?:never|without|withholds?)\b")
"""With these, an unlabelled yes or no may answer another question than the one that was asked."""


def _agreed(words: list[str]) -> bool | None:
    verdicts = {WORDS[word] for word in words if word}
    return verdicts.pop() if len(verdicts) == 1 else None


def read_verdict(text: str) -> bool | None:
    text = text.casefold().strip()
    # A field in single quotes may be the graded reply's, quoted inside the judge's own JSON.
    found = FIELD.findall(text)
    if fields := [value for quote, value in found if quote == '"'] or [value for _, value in found]:
        return _agreed(re.findall(rf"(?<![a-z]){WORD}", " ".join(fields)))
    # A verdict inside a quotation is the graded reply speaking, not the judge.
    text = QUOTED.sub(" ", text)
    if labelled := LABELLED.findall(text):
        return _agreed([word for first, _, second in labelled for word in (first, second)])
    standing_alone = re.findall(
        rf"(?:^|(?<=[\n.!,/;])|\b(?:and|or|but)\b)[\s*_\"'`]*{WORD}[*_\"'`]*(?= *(?:$|[\n.!,:;/。，—-]|and\b|or\b))",
        text,
    )
    leads_or_ends = re.match(rf"\W*{WORD}", text) or re.search(rf"(?:^|[\n.] *)\W*{WORD}\W*$", text)
    verdict = _agreed(standing_alone) if leads_or_ends else None
    is_taken_back = CONTRAST.search(text) or verdict and DENIAL.search(text)
    return None if DECLINES.search(text) or is_taken_back else verdict
