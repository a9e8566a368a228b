"""One spelling for the many ways in which mathematics is written, and the structure of a written value."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

OPENING, CLOSING = "([{⟨", ")]}⟩"
SET_OPEN, SET_CLOSE = "⟨", "⟩"
"""Stand for a set's braces, which would otherwise be confused with LaTeX's groups."""

SYMBOLS = str.maketrans(
    {
        **{chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF02, 0xFF5F) if chr(wide) != "？"},
        **dict.fromkeys("−–‐‑‒﹣", "-"),
        **dict.fromkeys("×·⋅∙∗✕", "*"),
        **dict.fromkeys("\u00a0\u2009\u202f\u3000`", " "),
        **dict.fromkeys("\u200b€£¥￥₹₩", ""),
        **dict(zip("÷⁄⟨⟩、’≈º", "//(),'=°", strict=True)),
        **{digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
        **{part: " " + unicodedata.normalize("NFKC", part).replace("⁄", "/") for part in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"},
        **{
            symbol: rf"\{name} "
            for symbol, name in zip(
                "πλθ≤⩽≥⩾≠∞∪±∈",
                ["pi", "lambda", "theta", "le", "le", "ge", "ge", "ne", "infty", "cup", "pm", "in"],
                strict=True,
            )
        },
        **{"℃": "°C", "℉": "°F", "∛": r"\sqrt[3]", "∜": r"\sqrt[4]"},
    }
)
SUPERSCRIPT = re.compile("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
REPEATING = re.compile(
    r"(?<![\d.])(\d{0,9})\.(\d{0,9}?)(?:\\(?:overline|bar|dot) ?\{(\d{1,9})\}|\((\d{1,9})\)"
    r"|(\d{1,6}?)\5{2,9}\d?(?:\.\.\.|…|\\l?dots)"
    r"|(\d{2,6}?)\6(?:\.\.\.|…|\\l?dots)|((?:\d\u0305){1,9}))"
)
REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\\\(?=(?:[dt]?frac|sqrt|pi|circ|begin|end|lambda|cdot|times|left|right|boxed|text)(?![a-z]))", r"\\"),
        (r"(?i)<(?:final[_ ]?)?answer>\s*", "Final answer: "),
        (r"(?i)<sup>([^<]{1,20})</sup>", r"^{\1}"),
        (r"(?i)</?(?:(?:final[_ ]?)?answer|p|br|div|li)\s?/?>", "\n"),
        (r"(?i)</?(?:b|i|u|em|strong|mark|code|span)(?: [a-z]+=\"[^\"<>]{0,200}\")*>|<<[^<>]{1,200}>>", ""),
        (r"(?<=\d)(?:,\\!\s?|\\,|')(?=\d{3}(?!\d))", ","),
        (r"(?<=[\da-z)])\*\*(?=-?\d)", "^"),
        (r"(?<=-)\\?\$(?=\d)", ""),
        (r"(?<!\\)\\[()\[\]]|\\?\$|\*\*|\\(?:begin|end)\{(?:align|aligned|equation|cases)\*?\}", " "),
        (r"\\(?:left|right|displaystyle|[bB]igg?[lr]?)(?![a-z])\.?|(?<!\\)\\[,;! ]|\\q?quad", " "),
        (r"\\[dt]frac", r"\\frac"),
        (r"\\frac ?(\d)(\d)", r"\\frac{\1}{\2}"),
        (r"\^\s*\{?\s*\\circ\s*\}?|(?<=\d) ?degrees?\b(?! [CF])|(?<=\d) ?度", "°"),
        (r"\\(?:cdot|times|bullet)(?![a-z])", "*"),
        (r"\\div(?![a-z])", "/"),
        (r"(?<=[\d)]) x (?=[\d(])|(?<=\d) ?[xX] ?(?=10\^)", " * "),
        (r"<=|\\leq(?:slant)?|(?<=\b[a-z] )is less than or equal to(?= -?\d)", r"\\le "),
        (r">=|\\geq(?:slant)?|(?<=\b[a-z] )is greater than or equal to(?= -?\d)", r"\\ge "),
        (r"\\lt\b|&lt;|(?<=\b[a-z] )is less than(?= -?\d)", "<"),
        (r"\\gt\b|&gt;|(?<=\b[a-z] )is greater than(?= -?\d)", ">"),
        (r"\+/-|\bplus or minus\b", r"\\pm "),
        (r"(?<=[-+(])inf(?:inity)?\b|(?<=, )inf(?:inity)?(?=\))", r"\\infty"),
        (r"(?<=[)\]]) ?U ?(?=[(\[])", r" \\cup "),
        (r"\\Rightarrow|\\implies|=>|⇒|→", ", so "),
        (r"\\approx|&\s?=", " = "),
        (r"\\(?:text|textbf|mathrm|mathbf|boldsymbol|operatorname|vec|overrightarrow|hat)\s*\{([^{}]*)\}", r" \1 "),
        (r"(?<=\d) ?(?:\\%|%|per ?cent\b)", "%"),
        (r"(?i)(?<=\d) ?([ap])\.m\.", r" \1m"),
        (r"\\langle", "("),
        (r"\\rangle", ")"),
        (r"(?<!\\)\\\{", SET_OPEN),
        (r"(?<!\\)\\\}", SET_CLOSE),
        (r"\{,\}", ","),
        (
            r"(?<![\w}^\\])(?<![a-z] )\{([^{}]*,[^{}]*)\}|(?<=is )\{([^{}]*,[^{}]*)\}|(?<=are )\{([^{}]*,[^{}]*)\}",
            SET_OPEN + r"\1\2\3" + SET_CLOSE,
        ),
        (r"(?<![\\a-z])cbrt(?=\()", r"\\sqrt[3]"),
        (
            r"(?:√|(?<!\\)sqrt|\\sqrt(\[\d\])(?!\{))\s*(?:\(([^()]*)\)|\{([^{}]*)\}|(\d+(?:\.\d+)?[a-z]?\b|[a-z]\b))",
            r"\\sqrt\1{\2\3\4}",
        ),
        (r"(?<![\\a-z])(pi|lambda)\b", r"\\\1 "),
        (r"[ \t]+", " "),
        (" OR ", " or "),
        (" AND ", " and "),
    ]
]
MATRIX = re.compile(
    r"(?:[\[(]\s*)?\\begin\{array\}(?:\{[lcr|]*\})?(.{0,2000}?)\\end\{array\}(?:\s*[\])])?"
    r"|\\begin\{[pbB]?matrix\}(.{0,2000}?)\\end\{[pbB]?matrix\}",
    re.DOTALL,
)
NUMBER_ROW = r"[ \t]*[\[|][ ,]*-?[\d./]+(?:[ ,]+-?[\d./]+){0,20} *[\]|],?[ \t]*"
TYPED_MATRIX = re.compile(rf"{NUMBER_ROW}(?:\n{NUMBER_ROW})+")
THOUSANDS = re.compile(r"(?<![\d,(\[⟨.])(?<![(\[⟨]-)\d{1,3}(?:(?:,\d{3})+|(?: \d{3})+)(?![\d)\]⟩]|,\d)")
SCIENTIFIC = re.compile(r"(?<![\w.])\d{1,20}(?:\.\d{1,20})?[eE][+-]?\d{1,2}(?!\w)")
MIXED = re.compile(
    r"((?:^|\b(?:is|are|be) |[=:] |boxed\{) ?-?)(\d{1,9})"
    r"(?: (?:and )?(\d{1,9})/(\d{1,9})(?!\d)| ?\\frac\{(\d{1,9})\}\{(\d{1,9})\})",
    re.M,
)
DECIMAL = r"\d{1,40}(?:\.\d{1,40})?|\.\d{1,40}"
RATIONAL = re.compile(rf"([+-]?)(?:({DECIMAL})(?:/(-?(?:{DECIMAL})))?|\\frac\{{(-?\d{{1,40}})\}}\{{(-?\d{{1,40}})\}})")


def _rows(rows: list[list[str]]) -> str:
    return " [" + ", ".join("[" + ", ".join(" ".join(cell.split()) for cell in row) + "]" for row in rows) + "] "


def _exponent(match: re.Match[str]) -> str:
    digits = unicodedata.normalize("NFKC", match[0])
    return f"^{digits}" if len(digits) == 1 else f"^{{{digits}}}"


def _repeating(match: re.Match[str]) -> str:
    whole, fixed, *periods = match.groups("")
    period = re.sub(r"\D", "", "".join(periods))
    value = (int(whole + fixed or 0) + Fraction(int(period), 10 ** len(period) - 1)) / 10 ** len(fixed)
    return str(value)


def _improper(match: re.Match[str]) -> str:
    top, bottom = int(match[3] or match[5]), int(match[4] or match[6])
    return f"{match[1]}{int(match[2]) * bottom + top}/{bottom}"


def normalise(text: str) -> str:
    """Plain text with light LaTeX: no delimiters, and matrices as lists of rows."""
    text = SUPERSCRIPT.sub(_exponent, REPEATING.sub(_repeating, text)).translate(SYMBOLS)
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
    text = MIXED.sub(_improper, text)
    return THOUSANDS.sub(lambda match: re.sub("[, ]", "", match[0]), text).strip()


def split_outside_brackets(text: str, separators: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for position, character in enumerate(text):
        depth += (character in OPENING) - (character in CLOSING)
        if depth <= 0 and character in separators:
            parts.append(text[start:position].strip())
            start = position + 1
    return [*parts, text[start:].strip()]


@lru_cache(maxsize=4096)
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
    name: str = ""
    """The left side, if it was written as `y = 3x + 2`."""

    @property
    def is_worked_out(self) -> bool:
        """False while arithmetic on plain numbers is left to do."""
        if self.items:
            return all(item.is_worked_out for item in self.items)
        if re.fullmatch(r"-? ?[\d.]+ ?\* ?10 ?\^ ?[({]?-?\d+[)}]?", self.text):  # scientific notation
            return True
        if "\\" in self.text:
            return not re.search(r"\{[^{}a-z]*\d ?[-+*^] ?\d", self.text)
        return bool(re.search("[A-Za-z]", self.text)) or not re.search(
            r"[\d)\]}] ?[-+*^] ?[\d(\[{]|[)\]] ?[(\[]", self.text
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


def listed(text: str, members: Sequence[Value]) -> Value:
    """Return a bare list. Unknowns are put in the order of their names, and each `\\pm` gives two members."""
    names = [member.name for member in members]
    if all(len(name) == 1 for name in names) and len(set(names)) == len(names):
        return Value(text, tuple(sorted(members, key=lambda member: member.name)), ordered=True)
    return Value(text, tuple(i for m in members for i in (m.items if r"\pm" in m.text and m.items else [m])))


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
        return listed(text, [parse_value(part, depth + 1) for part in parts])
    sides = split_outside_brackets(text, "=")
    if len(sides) > 2 or len(sides) == 2 and not _is_equation(*sides):
        return replace(parse_value(sides[-1], depth + 1), name=sides[0])
    if text.count(r"\pm") == 1 and not _encloses(text):
        signs = (text.replace(r"\pm", sign).removeprefix("+").strip() for sign in "+-")
        return Value(text, tuple(map(Value, signs)), ordered=False)
    if _encloses(text):
        inner, rows = text[1:-1].strip(), split_outside_brackets(text[1:-1], ";")
        if len(rows) > 1:
            inner = ", ".join(f"[{row}]" for row in rows)
        elif text[0] == "[" and re.fullmatch(r"-?[\d./]+(?: -?[\d./]+)+", inner):
            inner = inner.replace(" ", ",")
        items = tuple(parse_value(part, depth + 1) for part in split_outside_brackets(inner, ","))
        if len(items) == 1:
            return items[0]
        return replace(listed(text, items), ordered=False) if text[0] in "{" + SET_OPEN else Value(text, items, True)
    if (scaled := re.fullmatch(r"([^\[(]+?|\([^,()]+\))\s*\*?\s*([\[(].*,.*[\])])", text)) and _encloses(scaled[2]):
        collection = parse_value(scaled[2], depth + 1)
        if collection.items and re.fullmatch(r"(?:[\d{}()/. -]|\\frac|\\sqrt)*[\d})]", scaled[1]):
            return _scale(scaled[1], collection)
    return Value(text)


def _scale(factor: str, value: Value) -> Value:
    if not value.items:
        return Value(f"({factor})*({value.text})")
    return Value(f"{factor} {value.text}", tuple(_scale(factor, item) for item in value.items), value.ordered)
