import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutorlab.report.formulas import with_formulas

PIECES = ["$", "$$", r"\(", r"\)", r"\[", r"\]", r"\frac", "{", "}", "x", "5", " ", "^", "\n", r"\begin{pmatrix}", "&"]


def formulas(text):
    return [part[0] for part in with_formulas(text) if not isinstance(part, str)]


@pytest.mark.parametrize("formula", ["$x^2$", "$$ x $$", r"\(x\)", "\\[\nx\n\\]", r"\begin{pmatrix}1&2\end{pmatrix}"])
def test_each_delimiter_is_read(formula):
    assert formulas(f"So {formula}, then.") == [formula]


@pytest.mark.parametrize(
    "text", ["It was $5, and is $7.", "From $5-$7.", r"\$x\$", r"$\phantom{7}$", "$5 % is 7$", r"$\def\a{\a\a}\a$"]
)
def test_prices_and_what_would_be_hidden_stay_as_typed(text):
    assert not formulas(text)


@pytest.mark.parametrize(
    "text",
    [
        "Pens are 5$, books are 10$.",
        "$$ is what I will pay $$",
        r"$\frac{\cancel{6}2}{3}$",
        r"$x \not= 3$",
        r"$$x = 1 \\ 2y = 4$$",
        r"$\begin{array}{c|c} 1 & 2 \end{array}$",
    ],
)
def test_what_a_browser_would_change_stays_as_typed(text):
    assert not formulas(text)


@pytest.mark.parametrize(
    ("text", "between"),
    [
        (r"$x = 3 \quad 4x = 12$", "'mspace', {'width': '1em'}"),
        ("$[3 4]$", "'mspace', {'width': '0.278em'}"),
        (r"\[\begin{aligned} x &= 3 \\ 4x &= 12 \end{aligned}\]", "'mtr'"),
    ],
)
def test_numbers_that_were_apart_stay_apart(text, between):
    assert between in str(with_formulas(text)[0][1]).partition("'3'")[2].partition("'4'")[0]


def test_a_formula_is_mathml():
    assert with_formulas("$x<1$")[0][1][2] == [("mrow", {}, [("mi", {}, "x"), ("mo", {}, "<"), ("mn", {}, "1")])]


@given(st.lists(st.sampled_from([*PIECES, r"\end{pmatrix}"])).map("".join))
def test_no_text_is_lost(text):
    assert "".join(part if isinstance(part, str) else part[0] for part in with_formulas(text)) == text
