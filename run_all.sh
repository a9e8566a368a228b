#!/usr/bin/env bash
# ./run_all.sh [options]   runs the notebooks; the options are those of `tutorlab run`
# ./run_all.sh test        lints, checks types and runs the tests; further options go to pytest
# ./run_all.sh figures     renders the committed notebooks, tables and figures from the stored reference run
# ./run_all.sh setup       only builds .venv, with $PYTHON (3.11 or newer) or else python3
set -euo pipefail
root="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
bin="$root/.venv/bin"

if ! cmp -s "$root/pyproject.toml" "$root/.venv/installed.toml"; then
    echo "Setting up .venv. This takes a few minutes, once." >&2
    [ -x "$bin/python" ] || "${PYTHON:-python3}" -m venv "$root/.venv"
    "$bin/python" -m pip install --quiet --disable-pip-version-check torch==2.13.0 --editable "$root[dev]"
    cp "$root/pyproject.toml" "$root/.venv/installed.toml"
fi

case "${1:-}" in
    setup) ;;
    figures) exec "$bin/python" -m tutorlab.reference render ;;
    test)
        cd "$root"
        "$bin/ruff" check .
        "$bin/ruff" format --check .
        "$bin/mypy"
        exec "$bin/pytest" --numprocesses 2 --dist worksteal "${@:2}"
        ;;
    *) exec "$bin/tutorlab" run "$@" ;;
esac
