import os
import shutil
import subprocess

from tutorlab.io.paths import ROOT


def set_up(tmp_path, python):
    """Run a copy of the script. `python` is a shell script that stands for the interpreter."""
    for name in ("run_all.sh", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    python.parent.mkdir(parents=True, exist_ok=True)
    python.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexit {int(python.name == "old")}\n')
    python.chmod(0o755)
    environment = os.environ | {"PYTHON": str(python)}
    return subprocess.run([tmp_path / "run_all.sh", "setup"], env=environment, capture_output=True, text=True)


def test_an_old_python_is_refused_before_anything_is_made(tmp_path):
    result = set_up(tmp_path, tmp_path / "old")
    assert result.returncode == 2 and "3.11 or newer" in result.stderr and not (tmp_path / ".venv").exists()


def test_a_working_torch_is_left_alone(tmp_path):
    assert set_up(tmp_path, tmp_path / ".venv" / "bin" / "python").returncode == 0
    calls = (tmp_path / "calls").read_text()
    assert "pip install" in calls and "torch==" not in calls
