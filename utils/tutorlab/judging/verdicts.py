"""Reading a yes or no from what a judge wrote. Anything unclear is no verdict."""

import re

WORDS = {"yes": True, "true": True, "是": True, "no": False, "false": False, "否": False}
WORD = r"(yes|no|true|false|是|否)(?![a-z])"
# Found by pattern, not by a JSON parser: judges fence their JSON and leave LaTeX's backslashes unescaped.
FIELD = re.compile(r'(?<!\\)"(?:choices|verdict|answer)"\s*:\s*(\[[^\]]*\]|"[^"]*"|true|false)')
LABELLED = re.compile(
    rf"(?:verdict|final answer|^\W*answer)(?: is)?[\s*_]*[:：]?[\s*_\"'`]*{WORD}(\s*(?:/|or|and)\s*{WORD})?", re.M
)
QUOTED = re.compile(r'"[^"\n]{0,200}\s[^"\n]{0,200}"|“[^”\n]{0,400}”')


def _agreed(words: list[str]) -> bool | None:
    verdicts = {WORDS[word] for word in words if word}
    return verdicts.pop() if len(verdicts) == 1 else None


def read_verdict(text: str) -> bool | None:
    text = text.casefold().strip()
    if fields := FIELD.findall(text):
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
    return _agreed(standing_alone) if leads_or_ends else None
