"""Builds the elementary algebra course's problems: python -m data.algebra.build data/algebra/problems.jsonl"""

from data.problem_families import families_in, write_bank

from .families import (
    applications,
    equations,
    factoring,
    foundations,
    lines,
    polynomials,
    quadratics,
    rationals,
    roots,
    systems,
)

PER_FAMILY = 9
FAMILIES = families_in(
    foundations, equations, applications, lines, systems, polynomials, factoring, rationals, roots, quadratics
)

if __name__ == "__main__":
    write_bank(FAMILIES, PER_FAMILY)
