"""Writes the course's stored solve rates, and the replies that they are counted from.

    python -m data.algebra.measure [--ask]

Without `--ask` it runs no model, and grades the stored replies again, as is needed after a change to the rules.
"""

import lzma
import sys
from pathlib import Path

import pandas as pd

from tutorlab.io.files import write_jsonl
from tutorlab.models import ModelSpec, load_model
from tutorlab.profiles import SolveRate
from tutorlab.shape.course import load_course
from tutorlab.shape.solve_rates import RATES_FILE, ask, plan_tries, tally

FOLDER = Path(__file__).parent
REPLIES = FOLDER / "solve_replies.jsonl.xz"
SETTINGS = SolveRate(model=ModelSpec(spec="ibm-granite/granite-4.0-350m"))


def stored_replies() -> pd.DataFrame:
    """Return the tries with their replies. A family that has changed since it was asked has none."""
    tries = plan_tries(load_course(course="algebra").problems, SETTINGS.tries)
    return tries.merge(pd.read_json(REPLIES, lines=True, dtype=False))


if __name__ == "__main__":
    if "--ask" in sys.argv:
        tries = plan_tries(load_course(course="algebra").problems, SETTINGS.tries)
        replies = ask(load_model(SETTINGS.model), tries, SETTINGS.max_tokens)
        lines = replies[["id", "problem", "repeat", "reply", "status"]].to_json(orient="records", lines=True)
        REPLIES.write_bytes(lzma.compress(lines.encode()))
    write_jsonl(FOLDER / RATES_FILE, tally(stored_replies(), SETTINGS).to_dict("records"))
