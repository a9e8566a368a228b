"""One spelling for the many ways in which mathematics is written, and the structure of a written value."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

OPENING, CLOSING = "([{⟨", ")]}⟩"
SET_OPEN, SET_CLOSE = "⟨", "⟩"
"""Stand for a set's braces, which would otherwise be confused with LaTeX's groups."""

SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–‐‑", "-"),
        **dict.fromkeys("×·⋅∙", "*"),
        **dict.fromkeys("\u00a0\u2009\u202f`", " "),
        **dict(zip("（），：＝÷⟨⟩", "(),:=/()", strict=True)),
        **{digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
        "’": "'",
        "π": r"\pi ",
        "λ": r"\lambda ",
        "θ": r"\theta ",
        "²": "^2",
        "³": "^3",
        "½": "1/2",
        "¼": "1/4",
        "¾": "3/4",
        "≈": "=",
        "\u200b": "",
    }
)
UNIT = r"(?:[kcm]?[mg]|k?[NJW]|m?L|Hz|Pa|[shV])(?:\^\{?[23]\}?)?"
REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\\\(?=(?:[dt]?frac|sqrt|pi|circ|begin|end|lambda|cdot|times|left|right|boxed|text)(?![a-z]))", r"\\"),
        (r"(?<!\\)\\[()\[\]]|\\?\$|\*\*(?!\d)|(?<=[\s:])\*\*|^\*\*", " "),
        (r"\\(?:left|right|displaystyle|[bB]igg?[lr]?)(?![a-z])\.?|(?<!\\)\\[,;! ]|\\q?quad", " "),
        (r"\\[dt]frac", r"\\frac"),
        (r"\^\s*\{?\s*\\circ\s*\}?|\s?\bdegrees?\b(?<=\d degree)|(?<=\d)\s?degrees\b|(?<=\d)\s?度", "°"),
        (r"\\(?:cdot|times|bullet)(?![a-z])", "*"),
        (r"(?<=[\d)]) x (?=[\d(])", " * "),
        (r"\\approx|\\Rightarrow|\\implies|&\s?=", " = "),
        (r"\\(?:text|textbf|mathrm|mathbf|boldsymbol|operatorname|vec|overrightarrow|hat)\s*\{([^{}]*)\}", r" \1 "),
        (r"\\langle", "("),
        (r"\\rangle", ")"),
        (r"(?<!\\)\\\{", SET_OPEN),
        (r"(?<!\\)\\\}", SET_CLOSE),
        (
            r"(?<![\w}^\\])(?<![a-z] )\{([^{}]*,[^{}]*)\}|(?<=is )\{([^{}]*,[^{}]*)\}|(?<=are )\{([^{}]*,[^{}]*)\}",
            SET_OPEN + r"\1\2\3" + SET_CLOSE,
        ),
        (r"(?:√|(?<![\\a-z])sqrt)\s*(?:\(([^()]*)\)|\{([^{}]*)\}|(\d+(?:\.\d+)?))", r"\\sqrt{\1\2\3}"),
        (r"(?<![\\a-z])(pi|lambda)\b", r"\\\1 "),
        (r"\{,\}", ","),
        (r"[ \t]+", " "),
        (rf"(?<=\d) {UNIT}(?:/{UNIT})?(?= ?(?:$|[.,;!)\n])| [a-z]{{2}})", ""),
    ]
]
MATRIX = re.compile(
    r"(?:[\[(]\s*)?\\begin\{array\}(?:\{[lcr|]*\})?(.{0,2000}?)\\end\{array\}(?:\s*[\])])?"
    r"|\\begin\{[pbB]?matrix\}(.{0,2000}?)\\end\{[pbB]?matrix\}",
    re.DOTALL,
)
NUMBER_ROW = r"[ \t]*[\[|][ ,]*-?[\d./]+(?:[ ,]+-?[\d./]+){0,20} *[\]|],?[ \t]*"
TYPED_MATRIX = re.compile(rf"{NUMBER_ROW}(?:\n{NUMBER_ROW})+")
THOUSANDS = re.compile(r"(?<![\d,(\[⟨.])(?<![(\[⟨]-)\d{1,3}(?:,\d{3})+(?![\d)\]⟩]|,\d)")
SCIENTIFIC = re.compile(r"(?<![\w.])\d{1,20}(?:\.\d{1,20})?[eE][+-]?\d{1,2}(?!\w)")
MIXED = re.compile(r"(^|\bis |= )(\d{1,9}) (\d{1,9})/(\d{1,9})(?!\d)")
DECIMAL = r"\d{1,40}(?:\.\d{1,40})?|\.\d{1,40}"
RATIONAL = re.compile(rf"([+-]?)(?:({DECIMAL})(?:/(-?(?:{DECIMAL})))?|\\frac\{{(-?\d{{1,40}})\}}\{{(-?\d{{1,40}})\}})")


def _rows(rows: list[list[str]]) -> str:
    return " [" + ", ".join("[" + ", ".join(" ".join(cell.split()) for cell in row) + "]" for row in rows) + "] "


def normalise(text: str) -> str:
    """Plain text with light LaTeX: no delimiters, and matrices as lists of rows."""
    text = text.translate(SYMBOLS)
    for pattern, replacement in REWRITES[:1]:
        text = pattern.sub(replacement, text)
    text = MATRIX.sub(
        lambda m: _rows([row.split("&") for row in re.split(r"\\{2,}", m[1] or m[2] or "") if row.strip()]), text
    )
    for pattern, replacement in REWRITES[1:]:
        text = pattern.sub(replacement, text)
    text = re.sub(r"\[\s+\[", "[[", re.sub(r"\]\s+\]", "]]", text))
    text = re.sub(r"(\[\[[^\[\]\n]*\])[, ]*\n\s*(?=\[)", r"\1, ", text)
    text = re.sub(r"\[ ?(-?[\d./]+(?: -?[\d./]+)+) ?\]", lambda m: f"[{m[1].replace(' ', ', ')}]", text)
    text = TYPED_MATRIX.sub(lambda m: _rows([re.findall(r"-?[\d./]+", row) for row in m[0].split("\n")]), text)
    text = re.sub(r"\],\s*\n\s*\[", "], [", text)
    text = SCIENTIFIC.sub(lambda match: f"{Decimal(match[0]):f}", text)
    text = MIXED.sub(lambda m: f"{m[1]}{int(m[2]) * int(m[4]) + int(m[3])}/{m[4]}", text)
    return THOUSANDS.sub(lambda match: match[0].replace(",", ""), text).strip()


def split_outside_brackets(text: str, separators: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for position, character in enumerate(text):
        depth += (character in OPENING) - (character in CLOSING)
        if depth <= 0 and character in separators:
            parts.append(text[start:position].strip())
            start = position + 1
    return [*parts, text[start:].strip()]


def rational(text: str) -> Fraction | None:
    """The value of a plain integer, decimal or fraction."""
    if not (match := RATIONAL.fullmatch(re.sub(r"(?<!\d) | (?!\d)", "", text))):
        return None
    sign, top, bottom = match[1], match[2] or match[4], Fraction(match[3] or match[5] or 1)
    return Fraction(top) / bottom * (-1 if sign == "-" else 1) if bottom else None


@dataclass(frozen=True)
class Value:
    """A scalar expression, or a collection of values."""

    text: str
    items: tuple["Value", ...] = ()
    ordered: bool | None = None
    """True for a vector or matrix, False for a set, None for a bare list that could be either."""

    @property
    def is_worked_out(self) -> bool:
        """False while arithmetic on plain numbers is left to do."""
        if self.items:
            return all(item.is_worked_out for item in self.items)
        if "\\" in self.text:
            return not re.search(r"\{[^{}a-z]*\d ?[-+*^] ?\d", self.text)
        return bool(re.search("[A-Za-z]", self.text)) or not re.search(
            r"[\d)\]] ?[-+*^] ?[\d(\[]|[)\]] ?[(\[]", self.text
        )

    @property
    def key(self) -> object:
        """Equal for values that are the same on their face."""
        if self.items:
            return tuple(item.key for item in self.items)
        number = rational(self.text)
        return self.text.replace(" ", "") if number is None else number


def _encloses(text: str) -> bool:
    depth = 0
    for position, character in enumerate(text):
        depth += (character in OPENING) - (character in CLOSING)
        if depth == 0:
            return 0 < position == len(text) - 1
    return False


def _is_equation(left: str, right: str) -> bool:
    """As `x - y = 3` is. In `A^(-1) = …`, `f(-1) = 3` and `u + v = (1, 2)`, the left side only names the value."""
    left = re.sub(r"(?<=\^)-|(?<=[\w^][({])-|(?<=,) ?-", "", left)
    is_collection = _encloses(right) and "," in right
    return not is_collection and bool(re.search(r"[a-zA-Z].*[+-]|[+-].*[a-zA-Z]|^\d+ ?[a-z]$", left))


def parse_value(text: str, depth: int = 0) -> Value:
    """The structure of normalised text. `x = 2` is 2; a row or a column is a vector."""
    text = (
        re.sub(r"(?<=[)\]])\s*\^\s*\{?\s*(?:T|\\top)\s*\}?$", "", text.strip(" .\n"))
        if "[[" not in text
        else text.strip(" .\n")
    )
    if depth > 8:
        return Value(text)
    parts = [part for part in split_outside_brackets(re.sub(r"\s(?:and|or)\s|和|或", ",", text), ",") if part]
    if len(parts) > 1:
        return Value(text, tuple(parse_value(part, depth + 1) for part in parts))
    sides = split_outside_brackets(text, "=")
    if len(sides) > 2 or len(sides) == 2 and not _is_equation(*sides):
        return parse_value(sides[-1], depth + 1)
    if _encloses(text):
        inner, rows = text[1:-1].strip(), split_outside_brackets(text[1:-1], ";")
        if len(rows) > 1:
            inner = ", ".join(f"[{row}]" for row in rows)
        elif text[0] == "[" and re.fullmatch(r"-?[\d./]+(?: -?[\d./]+)+", inner):
            inner = inner.replace(" ", ",")
        items = tuple(parse_value(part, depth + 1) for part in split_outside_brackets(inner, ","))
        return items[0] if len(items) == 1 else Value(text, items, ordered=text[0] not in "{" + SET_OPEN)
    if (scaled := re.fullmatch(r"([^\[(]+?|\([^,()]+\))\s*\*?\s*([\[(].*,.*[\])])", text)) and _encloses(scaled[2]):
        collection = parse_value(scaled[2], depth + 1)
        if collection.items and re.fullmatch(r"(?:[\d{}()/. -]|\\frac|\\sqrt)*[\d})]", scaled[1]):
            return _scale(scaled[1], collection)
    return Value(text)


def _scale(factor: str, value: Value) -> Value:
    if not value.items:
        return Value(f"({factor})*({value.text})")
    return Value(f"{factor} {value.text}", tuple(_scale(factor, item) for item in value.items), value.ordered)
