"""Runs data/judges/build.py, which rebuilds the judges' weights, certificates and blind labels."""

import runpy
import sys

from tutorlab.io.paths import ROOT

sys.path.insert(0, str(ROOT))
runpy.run_module("data.judges.build", run_name="__main__")
