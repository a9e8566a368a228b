"""Write the problem bank as JSON lines."""

import argparse
from pathlib import Path

from tutorlab.files import write_jsonl

from . import build_problems


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tutorlab.shape.families", description=__doc__)
    parser.add_argument("out", type=Path, help="the file to write")
    parser.add_argument("--seed", type=int, default=0, help="0, the default, gives the course's own bank")
    args = parser.parse_args()
    problems = build_problems(args.seed)
    write_jsonl(args.out, problems)
    print(f"Wrote {len(problems)} problems to {args.out}")


if __name__ == "__main__":
    main()
