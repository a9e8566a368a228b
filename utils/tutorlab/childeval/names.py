"""Finding and removing people's names in English text."""

import re
from collections.abc import Sequence

from tutorlab.models.encoders import tag_people

TAGGER = "dslim/bert-base-NER"
KIN = r"mom(?:my)?|mum(?:my)?|mama|dad(?:dy)?|papa|grand[mp]a|granny|nana|auntie|aunt|uncle|teacher|child|assistant"
INTRODUCED = re.compile(r"\b(?:named|called|name is) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)")
ROLE = r"\b(?:girl|boy|child|brother|sister|friend|cousin|mother|father|twin|baby|cat|dog|puppy|pet|old|" + KIN + ")"


def find_names(texts: Sequence[str]) -> list[list[str]]:
    """The names in each text: those that a tagger finds, and any that is introduced as one."""
    found = []
    for text, tagged in zip(texts, tag_people(TAGGER, texts), strict=True):
        names = {*tagged, *INTRODUCED.findall(text)}
        real = [name for name in names if name[0].isupper() and not re.fullmatch(f"{KIN}|I", name, re.I)]
        found.append(sorted(real, key=lambda name: (text.find(name), -len(name))))
    return found


def remove_names(persona: str, names: Sequence[str]) -> str:
    """A name that only follows a role goes. Elsewhere, the first name in the text is taken to be the child's."""
    for place, name in enumerate(map(re.escape, names)):
        persona = re.sub(rf",? (?:named|called|whose name is) {name}\b,?", "", persona)
        persona = re.sub(rf"((?i:{ROLE}))(?:, {name}\b,?| {name}\b)", r"\1", persona)
        persona = re.sub(rf"\b{name}\b", "someone" if place else "the child", persona)
    return re.sub(r"(^|[.!?] )([a-z])", lambda match: match[1] + match[2].upper(), persona)
