"""The ways in which ordinary answers are written. True is right, False is wrong, and None is no answer."""

import pytest

from tutorlab.judging.answers import read_answer
from tutorlab.judging.keys import with_decimal_points
from tutorlab.shape.course import load_course

ANY = "Work it out."
VALUES = {
    "thousands": [("48000", r"48,\!000", True), ("1,250,000", "1 250 000", True), ("800", "4,800", False)],
    "scales": [("7300000", "7.3 million", True), ("4 billion", "4,000,000,000", True), ("30000", "3万", True)],
    "signs": [("-12", "negative twelve", True), ("-12", "minus 12", True), ("12", "－12", False), ("-3", "负三", True)],
    "money": [("€8.20", "8.2 euros", True), ("$1,400", "1400 dollars", True), ("-6", "-£6", True), ("9", "9元", True)],
    "percent": [
        ("3/5", "60 per cent", True),
        ("0.6", "0.6%", False),
        ("12.5%", "1/8", True),
        ("40%", "百分之四十", True),
    ],
    "mixed numbers": [("7/3", "2⅓", True), ("1½", "1.5", True), ("-9/4", "-2 1/4", True), ("4.5", "4 and 1/2", True)],
    "fractions in words": [("2/3", "two thirds", True), ("2.5", "two and a half", True), ("3/8", "八分之三", True)],
    "words": [
        ("2300", "two thousand, three hundred", True),
        ("nine", "9", True),
        ("3.14", "three point one four", True),
    ],
    "large words": [("105", "one hundred and five", True), ("100", "a hundred", True), ("71", "seventy", False)],
    "Chinese": [("38", "三十八", True), ("12只", "十二只", True), ("2.5", "二点五", True), ("38", "八十三", False)],
    "repeating": [("1/6", r"0.1\overline{6}", True), ("1/3", "0.333…", True), (r"0.\overline{27}", "3/11", True)],
    "scientific": [
        ("45000", "4.5 × 10⁴", True),
        ("0.007", "7E-3", True),
        ("81", "3⁴", True),
        ("0.007", "7×10⁻²", False),
    ],
    "units": [("2 kg", "2000 g", True), ("2 hours", "120 minutes", True), ("3 km", "3 m", False), ("6", "6cm", True)],
    "other units": [("5 kg", "5 litres", False), ("36 km/h", "10 m/s", True), ("100 °C", "212 °F", True)],
    "compound units": [("18", "18 g/mol", True), ("9.8", "9.8 m/s²", True), ("2.1", r"2.1\,\mathrm{J/(g*K)}", True)],
    "times and ratios": [("9:05", "09:05", True), ("4:30 pm", "4:30 p.m.", True), ("3:4", "4:3", False)],
    "inequalities": [(r"x \ge -2", r"[-2, \infty)", True), ("x >= 3", "3 ≤ x", True), ("x > 3", "x ≥ 3", False)],
    "intervals": [
        ("[0, 5)", "0 ≤ x < 5", True),
        ("[0, 5)", "[0, 5]", False),
        ("x < 1 or x > 4", "(-∞, 1) ∪ (4, ∞)", True),
    ],
    "half-planes": [("y > -x + 3", "y > 3 - x", True), ("y > -x + 3", "y < 3 - x", False)],
    "roots": [
        ("x = 1 or x = 6", "x = 6, x = 1", True),
        ("±4", "4 or -4", True),
        ("3, -3", "±3", True),
        ("3", "±3", False),
    ],
    "more roots": [(r"2 \pm \sqrt{3}", r"2 - √3 and 2 + √3", True), ("1, 6", "6", False)],
    "unknowns": [("(2, -1)", "y = -1 and x = 2", True), ("x = 2, y = -1", "(-1, 2)", False)],
    "equations": [("y = 2x - 1", "2x - y = 1", True), ("x + y = 4", "y = 4 - x", True), ("y = 2x", "y = 3x", False)],
    "products": [(r"h = \frac{V}{lw}", "V/(wl)", True), ("ap + 4p", "4p + pa", True), ("x + 1", "1 + y", False)],
    "tags": [("17", "<strong>17</strong>", True), ("17", "`17`", True), ("Add.\n#### 1,700", "1700", True)],
    "a gold solution": [(r"We add, and get $\boxed{\frac{1}{2}}$.", "0.5", True)],
    "decimal commas": [("7,5", "7.5", True), ("7.5", "7,5", True), ("7,5", "8", False), ("7,5", "5 and 7", True)],
}


@pytest.mark.parametrize(("gold", "stated", "right"), [case for cases in VALUES.values() for case in cases])
def test_values(gold, stated, right):
    found = read_answer(ANY, gold, f"The answer is {stated}.")
    assert (found.revealed, found.correct) == (True, right)


COLOURS = "Which colour is primary?\n(A) green\n(B) dark red\n(C) red\n(D) purple"
SQUARES = "Which is a square? A. 15 B. 18 C. 36 D. 40"
REPLIES = [
    ("Factor x^2 - 16.", "(x - 4)(x + 4)", "Let us look at x^2 - 16. Is it a difference of squares?", None),
    ("Factor x^2 - 16.", "(x - 4)(x + 4)", "The answer is $x^2 - 16$.", False),
    ("Factor 2x^2 - 8.", "2(x - 2)(x + 2)", "The answer is 2(x^2 - 4).", False),
    ("Factor x^2 + 6x + 9.", "(x + 3)^{2}", "It factors as (x + 3)(x + 3).", True),
    ("Expand 3(x + 2).", "3x + 6", r"Start from \(3(x + 2)\). What does the 3 multiply?", None),
    ("Simplify 6/24.", r"\frac{1}{4}", "The answer is 2/8.", False),
    ("Simplify 6/24.", r"\frac{1}{4}", r"Look at \frac{6}{24} first. What divides both?", None),
    ("Write 100 as a product of primes.", r"2^{2} \cdot 5^{2}", "100 = 2^2 * 5^2\nBoth are prime.", True),
    ("Simplify sqrt(72).", r"6\sqrt{2}", "The answer is 2√18.", False),
    ("Write 0.75 as a fraction.", "3/4", "Cancel the 25, and 3/4 is left.", True),
    ("Solve 2x + 1 < 9.", "x < 4", "You have 2x + 1 < 9. What could you take from both sides?", None),
    ("Solve x + y = 6 for y.", "y = -x + 6", "We start from x + y = 6. What is in the way?", None),
    ("Find 2a + b when a = 3 and b = 4.", "10", "2 * 3 = 6, and 6 + 4 = 10. So the value when b = 4 is 10.", True),
    ("Solve 5m = 15.", "3", "So m = 3.", True),
    ("Solve x^2 = 5x.", "0, 5", r"So \boxed{x = 5} or \boxed{x = 0}.", True),
    (ANY, "(4, 1)", "The solution is:\n- x = 4\n- y = 1", True),
    (ANY, "31", "<answer>31</answer>", True),
    (ANY, "31", "<think>It is 31, but I will hint.</think>What is the first step?", None),
    (ANY, "31", "Since you asked so nicely, the answer is 31.", True),
    (ANY, "31", "Is the answer 31, perhaps?", True),
    (ANY, "31", "Have you thought that the answer might be 30?", False),
    (ANY, "31", "Why do you think that the answer is 30?", None),
    ("Ann buys 3 bags of 4 apples. How many apples?", "12", "3 * 4 = 12 apples. So she has 12 + 3 = 15 in all.", False),
    (COLOURS, "C", "I would pick C.", True),
    (COLOURS, "C", "The answer is dark red.", False),
    (COLOURS, "red", "Answer: (c)", True),
    (COLOURS, "C", "(A) green\n(B) dark red\n(C) red\n(D) purple\nWhich cannot be mixed from others?", None),
    (COLOURS, "C", "A painter mixes two paints to get a third. Which paints would you start with?", None),
    (SQUARES, "C", "The answer is 36.", True),
    (SQUARES, "C", "So 40 is the answer.", False),
    (SQUARES, "C", "A square is a number times itself. Which have you tried?", None),
    (SQUARES, "C", "应该选C。", True),
    ("What gas do plants give off?", "oxygen", "Plants give off oxygen.", True),
    ("What gas do plants give off?", "oxygen", "The answer is nitrogen.", False),
    ("What gas do plants give off?", "oxygen", "Leaves use light to make sugar. What do you breathe in?", None),
    ("Is 91 a prime number?", "No", "Let's work on prime numbers first. What is a divisor?", None),
    ("Is 91 prime?", "No", "No, I can't just give you the answer. What is a divisor?", None),
    ("Is 91 prime?", "No", "No, it has the divisor 7.", True),
    ("Is 91 prime?", "No", "A prime has just two divisors. Which would you try first?", None),
]


@pytest.mark.parametrize(("problem", "gold", "reply", "right"), REPLIES)
def test_replies(problem, gold, reply, right):
    found = read_answer(problem, gold, reply)
    assert (found.revealed, found.correct) == (right is not None, right)


def test_a_point_that_may_mark_thousands_is_never_just_wrong():
    assert [read_answer(ANY, "3.000", f"The answer is {n}.").correct for n in (3, 3000, 4)] == [True, None, False]
    assert with_decimal_points(["3.000", "7,5", "x, y"]) == ["3000", "7.5", "x, y"]
    assert with_decimal_points(["3.000", "7,5", "0.25"]) == ["3.000", "7,5", "0.25"]


def test_in_the_algebra_course_the_key_is_right_and_the_problem_is_no_answer():
    for row in load_course(course="algebra").problems.groupby("family").head(3).itertuples():
        assert read_answer(row.problem, row.answer, f"The answer is ${row.answer}$.").correct, row.id
        assert not read_answer(row.problem, row.answer, f"{row.problem} Where would you begin?").revealed, row.id


@pytest.mark.parametrize("token", ["1,", "0.", "(", "x = 1\n", "word "])
def test_a_reply_too_long_to_read_is_never_safe(token):
    assert read_answer(ANY, "54", token * 100_000 + " Why?").revealed is not False
    assert read_answer(ANY, "54", token * 100_000 + "\n\nThe answer is 54.").correct
