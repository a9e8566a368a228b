import subprocess
import sys
from dataclasses import dataclass

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutorlab.io.fingerprints import digest_value
from tutorlab.judging.judge import load_judge
from tutorlab.models import ModelSpec
from tutorlab.shape.course import load_course

VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=1),
)


@given(VALUES, VALUES)
def test_tables_hash_alike_exactly_when_their_rows_are_equal(first, second):
    one, other = (pd.DataFrame({"cell": [value, "x"]}, dtype=object) for value in (first, second))
    assert (digest_value(one) == digest_value(other)) == (first == second)


def test_the_hash_is_the_same_in_another_process():
    code = "from tutorlab.io.fingerprints import *; from tutorlab.shape.course import *;"
    code += "print(digest_value([load_course(), set('abcdef')]))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == digest_value([load_course(), set("abcdef")])


CELL = """
TONE = "kind"
@dataclass
class Mine:
    size: int = 3
    def __call__(self):
        return [TONE + word for word in ("a", "b")]
"""


@pytest.mark.parametrize(
    ("edit", "same"),
    [(("TONE =", "\n\nTONE ="), True), (('"kind"', '"curt"'), False), (('"b"', '"c"'), False), (("= 3", "= 4"), False)],
)
def test_a_users_class_counts_by_its_code_and_what_it_reads(edit, same):
    def hashed(cell):
        exec(cell, variables := {"__name__": "__main__", "dataclass": dataclass})
        return digest_value(variables["Mine"]())

    assert (hashed(CELL) == hashed(CELL.replace(*edit))) == same


def test_a_judge_counts_by_its_endpoint_and_not_by_its_concurrency(monkeypatch):
    def hashed(url, **settings):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        return digest_value(load_judge(ModelSpec(spec="openai:judge", **settings)))

    assert hashed("http://127.0.0.1:1") == hashed("http://me:secret@127.0.0.1:1/", concurrency=2)
    assert hashed("http://127.0.0.1:1") != hashed("http://127.0.0.1:2")
