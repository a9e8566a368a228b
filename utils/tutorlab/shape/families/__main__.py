"""Write the problem bank as JSON lines."""

import argparse
import json
from pathlib import Path

from . import build_problems


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tutorlab.shape.families", description=__doc__)
    parser.add_argument("out", type=Path, help="the file to write")
    parser.add_argument("--seed", type=int, default=0, help="0, the default, gives the course's own bank")
    args = parser.parse_args()
    problems = build_problems(args.seed)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text("".join(json.dumps(row) + "\n" for row in problems), encoding="utf-8")
    print(f"Wrote {len(problems)} problems to {args.out}")


if __name__ == "__main__":
    main()
