"""LaTeX in a text, as MathML that a page can build without trusting it."""

import html
import re
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

Tree: TypeAlias = tuple[str, dict[str, str], "str | list[Tree]"]
"""An element's name, its attributes, and its text or children."""
Parts: TypeAlias = list[str | tuple[str, Tree]]
"""Plain text, and formulas as they were typed and as MathML."""

FORMULA = re.compile(
    r"\$\$(?P<a>[^$]{1,1000})\$\$"
    r"|(?<![\\$\d])\$(?=\S)(?P<b>[^$\n]{1,1000})(?<=[^\s\\])\$(?!\d)"  # Pandoc's rule, which leaves prices alone
    r"|\\\((?P<c>(?:(?!\\\().){1,1000}?)\\\)"
    r"|\\\[(?P<d>(?:(?!\\\[).){1,1000}?)\\\]"
    r"|(?P<e>\\begin\{(?P<kind>[a-z]?matrix|cases)\}(?:(?!\\begin).){1,1000}?\\end\{(?P=kind)\})",
    re.DOTALL,
)
# A macro can expand without bound. The others would hide or change what the judge read.
LEFT_AS_TYPED = re.compile(r"\\(?:def|(?:re)?new[a-z]+|Declare|[hv]?phantom|href|label|tag|not\b)|(?<!\\)%")
PROSE = re.compile(r"(?<![\\\w])[^\W\d_]{3,} +[^\W\d_]{2,}")
AS_TEXT = re.compile(r"\\(?:text|math|operatorname)[a-z]*\{[^{}]*\}")
ALIGNED = re.compile(r"\{(?:align|gather|equation|split)(?:ed)?\*?\}")
BETWEEN_NUMBERS = re.compile(r"(?<=\d)\s+(?=\d)")
ATTRIBUTES = {"mathvariant", "stretchy", "fence", "form", "accent", "columnalign", "displaystyle", "linethickness"}


def _tree(element: Element) -> Tree:
    """Return the element. Raise ValueError if a browser would not draw its mark, rule or line break."""
    given, text = element.attrib, html.unescape(element.text or "")
    is_marked = given.get("notation", "box") != "box" or "solid" in given.get("columnlines", "")
    if is_marked or "linebreak" in given or text == "&":
        raise ValueError(element.tag)
    kept = {name: value for name, value in given.items() if name in ATTRIBUTES}
    if element.tag == "mspace" and re.fullmatch(r"[0-2](?:\.\d+)?em", given.get("width", "")):
        kept["width"] = given["width"]
    return element.tag, kept, list(map(_tree, element)) or text


@lru_cache(maxsize=10_000)
def _formula(typed: str, latex: str) -> str | tuple[str, Tree]:
    if not (LEFT_AS_TYPED.search(latex) or PROSE.search(AS_TEXT.sub("", latex))):
        with suppress(Exception):  # the library's errors have no common class
            return typed, _tree(convert_to_element(BETWEEN_NUMBERS.sub(r"\\; ", ALIGNED.sub("{matrix}", latex))))
    return typed


def with_formulas(text: str) -> Parts:
    """Return the text's parts, in order. A formula that cannot be drawn faithfully stays text."""
    parts: Parts = []
    end = 0
    for found in FORMULA.finditer(text):
        parts += [text[end : found.start()], _formula(found[0], next(filter(None, found.groups())))]
        end = found.end()
    return [part for part in (*parts, text[end:]) if part]
