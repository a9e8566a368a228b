"""A way to earn the answer: practice on the frontier, and mastery that follows from it."""
