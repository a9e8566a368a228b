"""Builds the linear algebra course's problems: python -m data.course.build data/course/problems.jsonl"""

from data.problem_families import families_in, write_bank

from .families import determinants, eigen, forms, geometry, maps, matrices, orthogonality, spaces, systems, vectors

PER_FAMILY = 24
FAMILIES = families_in(vectors, geometry, matrices, systems, determinants, spaces, maps, eigen, orthogonality, forms)

if __name__ == "__main__":
    write_bank(FAMILIES, PER_FAMILY)
