"""Seeded generators of the linear algebra course's problems, one module a topic."""
