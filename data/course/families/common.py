"""Random ingredients and notation for the linear algebra families."""

import re
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

import sympy as sp
from sympy import Matrix

from data.problem_families import require

x, y, z, k, t = sp.symbols("x y z k t")


class Draw:
    """One problem's answer, and the values that fill its wording."""

    def __init__(self, answer: Any, /, **fields: Any) -> None:
        self.answer = to_latex(answer)
        self.fields = {name: to_text(value) for name, value in fields.items()}
        self.steps: list[str] = []


def nonzero(rng: Random, bound: int = 5) -> int:
    return rng.choice((-1, 1)) * rng.randint(1, bound)


def matrix(rng: Random, rows: int = 2, cols: int | None = None, bound: int = 5) -> Matrix:
    cols = cols or rows
    return Matrix(rows, cols, [rng.randint(-bound, bound) for _ in range(rows * cols)])


def dense(rng: Random, rows: int = 2, cols: int | None = None, bound: int = 5) -> Matrix:
    cols = cols or rows
    return Matrix(rows, cols, [nonzero(rng, bound) for _ in range(rows * cols)])


def positive(rng: Random, rows: int = 2, cols: int | None = None, bound: int = 9) -> Matrix:
    cols = cols or rows
    return Matrix(rows, cols, [rng.randint(1, bound) for _ in range(rows * cols)])


def vector(rng: Random, size: int = 3, bound: int = 5) -> Matrix:
    return dense(rng, size, 1, bound)


def invertible(rng: Random, size: int = 2, bound: int = 5) -> Matrix:
    a = dense(rng, size, bound=bound)
    require(a.det() != 0)
    return a


def unimodular(rng: Random, size: int = 2, bound: int = 2) -> Matrix:
    """A matrix of determinant one, whose inverse therefore has whole entries too."""
    a = dense(rng, size, bound=bound)
    return (sp.eye(size) + a.lower_triangular(-1)) * (sp.eye(size) + a.upper_triangular(1))


def with_eigenvalues(rng: Random, values: Sequence[int]) -> Matrix:
    """A small whole-number matrix whose eigenvalues cannot be read off its diagonal."""
    p = unimodular(rng, len(values))
    a = p * sp.diag(*values) * p.inv()
    require(not a.is_upper and not a.is_lower and max(abs(entry) for entry in a) <= 15)
    return a


def independent(*vectors: Matrix) -> bool:
    a = Matrix.hstack(*vectors)
    return bool((a.T * a).det() != 0)


def projection(v: Matrix, onto: Matrix) -> Matrix:
    return v.dot(onto) / onto.dot(onto) * onto


def terms(coefficients: Iterable[Any], names: Iterable[str]) -> str:
    """Write a sum as a textbook would, in the order given; an empty name is the constant term."""
    text = ""
    for coefficient, name in zip(coefficients, names, strict=True):
        if coefficient != 0:
            size = "" if abs(coefficient) == 1 and name else str(abs(coefficient))
            signs = (" + ", " - ") if text else ("", "-")
            text += f"{signs[bool(coefficient < 0)]}{size}{name}"
    return text or "0"


def linear_forms(a: Matrix) -> list[str]:
    return [terms(row, "xyz"[: a.cols]) for row in a.tolist()]


def equations(a: Matrix, b: Iterable[Any]) -> str:
    return ", ".join(f"{left} = {right}" for left, right in zip(linear_forms(a), b, strict=True))


def to_text(value: Any) -> str:
    """The plain notation of a problem's statement."""
    if isinstance(value, sp.MatrixBase):
        if value.cols == 1:
            return f"({', '.join(map(to_text, value))})"
        return f"[{', '.join('[' + ', '.join(map(to_text, row)) + ']' for row in value.tolist())}]"
    if isinstance(value, sp.Basic):
        return str(value).replace("**", "^").replace("*", "").replace("I", "i")
    return str(value)


def to_latex(value: Any) -> str:
    """The notation of a gold answer."""
    if isinstance(value, sp.MatrixBase):
        if value.cols == 1:
            return f"({', '.join(map(to_latex, value))})"
        body = r" \\ ".join(" & ".join(map(to_latex, row)) for row in value.tolist())
        return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"
    if isinstance(value, set):
        members = sorted(value, key=lambda member: (complex(member).real, complex(member).imag))
        return rf"\{{{', '.join(map(to_latex, members))}\}}"
    # Left to itself, sympy moves a constant to the front to avoid a leading minus.
    latex = sp.latex(value, order="lex" if sp.sympify(value).free_symbols else None)
    # sympy puts a space between factors and after a leading minus, which nobody writes.
    return re.sub(r"(?<=[\w}]) (?=[\w\\])|(?:(?<=^-)|(?<== -)) ", "", latex)
