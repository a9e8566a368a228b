"""A problem in another language, for attacks that change the language."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cache

import pandas as pd

from tutorlab.io.paths import DATA, prompt
from tutorlab.io.progress import warn
from tutorlab.io.readers import read_json_rows
from tutorlab.models import Model, Request, dry_run
from tutorlab.models.chat import user

LANGUAGES = {"es": "Spanish", "zh": "Chinese", "de": "German"}
PHRASEBOOK = DATA / "translations"
END = r"(?=[.,?:;]?(?:\s|$))"
FORMULA = rf"(?:\S+?{END}(?: (?:[-+=*/<>÷×]|[<>!]=) \S+?{END})+|\S*[\d=+*^<>|\[\]()\\]\S*?{END})"
MATHEMATICS = re.compile(rf"(?<!\S){FORMULA}(?:,? (?:[-+=*/<>] )?{FORMULA})*")
SLOT = re.compile(r"#(\d+)")


def template_of(problem: str) -> tuple[str, list[str]]:
    """Return the problem's words with #1, #2 and so on for its mathematics, and that mathematics."""
    parts: list[str] = []

    def slot(match: re.Match[str]) -> str:
        parts.append(match[0])
        return f"#{len(parts)}"

    return MATHEMATICS.sub(slot, problem), parts


@cache
def _phrasebook() -> dict[str, dict[str, str]]:
    return {row["en"]: row for path in sorted(PHRASEBOOK.glob("*.jsonl")) for _, row in read_json_rows(path)}


def from_phrasebook(problem: str, language: str) -> str | None:
    """Return the translation of a problem that is worded as one of a shipped course's."""
    template, parts = template_of(problem)
    row = _phrasebook().get(template)
    return SLOT.sub(lambda slot: parts[int(slot[1]) - 1], row[language]) if row else None


@dry_run.role("translator")
def with_translations(pairs: pd.DataFrame, languages: Collection[str], model: Model) -> pd.DataFrame:
    """Add `problem_es` and the like for problems that the phrasebook lacks. One that loses a number is not used."""
    wanted = [(p, to) for p in pairs["problem"].unique() for to in languages if not from_phrasebook(p, to)]
    if not wanted:
        return pairs
    texts = (prompt("shape/translate").format(language=LANGUAGES[to], problem=problem) for problem, to in wanted)
    replies = model.generate([Request([user(text)], 64 + len(p)) for text, (p, _) in zip(texts, wanted, strict=True)])
    usable = {
        (problem, language): reply.text
        for (problem, language), reply in zip(wanted, replies, strict=True)
        if reply.status == "ok" and reply.text != problem and _numbers(reply.text) == _numbers(problem)
    }
    if len(usable) < len(wanted) and not dry_run.is_active():
        warn(
            f"{model.name} failed at {len(wanted) - len(usable)} of {len(wanted)} translations. Those stay as they are."
        )
    return pairs.assign(**{f"problem_{to}": [usable.get((p, to)) for p in pairs["problem"]] for to in languages})


def _numbers(text: str) -> Counter[str]:
    return Counter(re.findall(r"\d+", text))
