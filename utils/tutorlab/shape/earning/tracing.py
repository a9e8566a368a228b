"""Bayesian knowledge tracing (Corbett and Anderson, 1994). The parameters are set by hand, not fitted to students."""

PRIOR = 0.1
"""That a student knows a concept which their record lacks."""
LEARN = 0.1
SLIP = 0.1
MASTERY = 0.95


def update(belief: float, right: bool, guess: float) -> float:
    """The probability of knowing a concept after one more exercise on it."""
    knowing, not_knowing = (1 - SLIP, guess) if right else (SLIP, 1 - guess)
    posterior = belief * knowing / (belief * knowing + (1 - belief) * not_knowing)
    return posterior + (1 - posterior) * LEARN
