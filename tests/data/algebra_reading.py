"""Reads the algebra course's mathematics back from its text, with nothing taken from the generators."""

import re
from functools import cache

import numpy as np

FUNCTIONS = {"sqrt": np.sqrt, "cbrt": np.cbrt, "fourthroot": lambda value: value**0.25, "abs": np.abs}
COMMANDS = {
    r"\sqrt[3]": "cbrt",
    r"\sqrt[4]": "fourthroot",
    r"\sqrt": "sqrt",
    r"\cdot": "*",
    r"\times": "*",
    "×": "*",
    r"\div": "/",
    "÷": "/",
    r"\le": "<=",
    r"\ge": ">=",
    r"\pm": "±",
    r"\{": "(",
    r"\}": ")",
}
RELATION = r"(<=|>=|<|>|=)"
PRODUCTS_OF_LETTERS = {"xy", "kx", "rt", "bh", "Bh", "Prt", "lwh"}


@cache
def plain(latex):
    text = latex
    for command, symbol in COMMANDS.items():
        text = text.replace(command, symbol)
    while "{" in text:
        before = text
        text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
        text = re.sub(r"(?<=[\^t])\{([^{}]*)\}", r"(\1)", text)
        assert text != before, latex
    return text


@cache
def _compiled(expression):
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", plain(expression))
    python, ends_operand = "", False
    for token in re.findall(rf"(?:{'|'.join(FUNCTIONS)})\(|[\d.]+|\S", text):
        if ends_operand and re.match(r"[\w(]", token):
            python += "*"
        python += f"{float(token)}" if token[0].isdigit() else token.replace("^", "**")
        ends_operand = bool(re.search(r"[\w)]$", token))
    return compile(python, expression, "eval")


def value(expression, world=None):
    """A number, or an array where the world gives its letters arrays. A pair or a set is an array too."""
    with np.errstate(all="ignore"):
        return np.asarray(eval(_compiled(expression), {"__builtins__": {}, **FUNCTIONS, **(world or {})}))


def close(a, b):
    return np.abs(a - b) <= 1e-11 + 1e-10 * np.minimum(np.abs(a), np.abs(b))


def sides(statement):
    return re.split(RELATION, plain(statement))[::2]


def holds(statement, world):
    """Where a chain of equations or inequalities is true. `±` and `or` offer alternatives."""
    options = [plain(option) for option in statement.split(r"\text{ or }")]
    options = {option.replace("±", sign) for option in options for sign in "+-"}
    return np.any([_chain_holds(option, world) for option in options], axis=0)


def _chain_holds(chain, world):
    parts = re.split(RELATION, chain)
    values = [value(side, world) for side in parts[::2]]
    result = True
    with np.errstate(all="ignore"):
        for left, relation, right in zip(values[:-1], parts[1::2], values[1:], strict=True):
            beyond = left < right if "<" in relation else (left > right) & (">" in relation)
            result = result & np.where(close(left, right), "=" in relation, beyond)
    return result


def letters(mathematics):
    return set(re.findall("[A-Za-z]", re.sub("|".join(FUNCTIONS), "", plain(mathematics))))


def formulas(text):
    """The stretches of mathematics in a problem, in order, leaving out lone letters."""

    def keep(word):
        return word[0] if len(word[0]) == 1 or word[0] in {*FUNCTIONS, *PRODUCTS_OF_LETTERS} else ";"

    marked = re.sub(r"[A-Za-z]+(?:[-'][a-z]+)*", keep, text)
    stretches = (stretch.strip() for stretch in re.split(r"[;:?]|\.(?!\d)|,(?![^(]*\))", marked))
    return [stretch for stretch in stretches if stretch and not stretch.isalpha()]


def numbers(text):
    """The numbers in a problem, in order. A fraction counts as one."""
    return [float(value(number)) for number in re.findall(r"-?\d+(?:[./]\d+)?", text)]
