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
    is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
    if ! is_new_enough "$bin/python" || ! "$bin/python" -m pip --version >/dev/null 2>&1; then
        if ! is_new_enough "${PYTHON:-python3}"; then
            echo "Error: tutorlab needs Python 3.11 or newer. Name one, as in PYTHON=python3.12 $0" >&2
            exit 2
        fi
        is_new_enough "$bin/python" || rm -f "$bin"/python*  # venv would keep the links to an older one
        "${PYTHON:-python3}" -m venv "$root/.venv"
    fi
    # A torch that is there already stays, since vLLM is built against its own.
    torch="torch==2.13.0"
    if "$bin/python" -c 'import torch' 2>/dev/null; then torch=torch; fi
    "$bin/python" -m pip install --quiet --disable-pip-version-check "$torch" --editable "$root[dev]"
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
