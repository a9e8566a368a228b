"""Points, lines, slopes and half-planes."""

from fractions import Fraction
from random import Random

from data.problem_families import family, require

from .common import (
    INEQUALITIES,
    REVERSED,
    Draw,
    Number,
    combine_and_solve,
    divide,
    isolate,
    isolate_y,
    pick,
    plug,
    poly,
    proper_fraction,
    remove,
    signed,
    with_point,
    wrap,
)


def _standard_form(rng: Random) -> tuple[int, int]:
    """The coefficients of x and y in a line's equation."""
    a, (b,) = rng.randint(2, 6), signed(rng, 1, 2, 6)
    require(a != abs(b))
    return a, b


def _slope_formula(x1: int, y1: int, x2: int, y2: int) -> str:
    return f"({y2} - {wrap(y1)})/({x2} - {wrap(x1)})"


def _through_point(m: Number, x: int, y: int) -> tuple[str, list[str]]:
    """The equation of the line with this slope through this point, and the steps to it."""
    line = f"y = {poly(m, y - m * x)}"
    return line, [
        f"Use the point-slope form: y - {y} = {m}(x - {x})",
        f"Distribute: y - {y} = {poly(m, -m * x)}",
        f"{remove(-y)}: {line}",
    ]


@family(
    ["Collecting terms to solve", "Points in the plane"],
    "The ordered pair ({x}, y) is a solution of {e}. Find y.",
    "What value of y makes ({x}, y) a solution of {e}?",
)
def complete_ordered_pair(rng: Random) -> Draw:
    (a, b), (x, y) = _standard_form(rng), signed(rng, 2, 1, 7)
    e = f"{a}x + {b}y = {a * x + b * y}"
    return Draw(
        y, [f"Substitute {x} for x: {plug(e, x=x)}", *combine_and_solve(b, a * x, a * x + b * y, "y")], x=x, e=e
    )


@family(
    ["Multiplying integers", "Points in the plane"],
    "Find the ordered pair that solves {e} and has x = {x}.",
    "Which solution (x, y) of {e} has x = {x}?",
)
def pair_from_rule(rng: Random) -> Draw:
    m, b, x = signed(rng, 3, 2, 7)
    e = f"y = {poly(m, b)}"
    return with_point(x, m * x + b, [f"Substitute {x} for x: {plug(e, x=x)}", f"Simplify: y = {m * x + b}"], e=e, x=x)


@family(
    ["Adding integers", "Points in the plane"],
    "The point ({x}, {y}) moves {run} units {across} and {rise} units {vertical}. What are its new coordinates?",
    "Start at ({x}, {y}) and go {run} units {across}, then {rise} units {vertical}. Which point do you reach?",
)
def move_point(rng: Random) -> Draw:
    (x, y), (run, rise) = signed(rng, 2), signed(rng, 2, 2)
    across, vertical = "right" if run > 0 else "left", "up" if rise > 0 else "down"
    steps = [
        f"Moving {across} changes the first coordinate: x = {x} + {run} = {x + run}",
        f"Moving {vertical} changes the second: y = {y} + {rise} = {y + rise}",
    ]
    return with_point(
        x + run, y + rise, steps, x=x, y=y, run=abs(run), across=across, rise=abs(rise), vertical=vertical
    )


@family(
    ["Collecting terms to solve", "Points in the plane", "Graphing lines"],
    "At what point does the graph of {e} cross the horizontal line y = {y}?",
    "Find the point where the line {e} meets the horizontal line y = {y}.",
)
def cross_horizontal_line(rng: Random) -> Draw:
    m, (b, x) = rng.randint(2, 6), signed(rng, 2)
    y = m * x + b
    return with_point(
        x,
        y,
        [f"Every point on the horizontal line has height {y}: {m}x + {b} = {y}", *isolate(m, b, y)],
        e=f"y = {poly(m, b)}",
        y=y,
    )


@family(
    ["Collecting terms to solve", "Points in the plane", "Graphing lines"],
    "The graph of {e} passes through ({x}, {y}). Find k.",
    "For what value of k does the line {e} contain the point ({x}, {y})?",
)
def coefficient_from_point(rng: Random) -> Draw:
    (k, b), x, (y,) = _standard_form(rng), rng.randint(2, 6), signed(rng, 1, 1, 6)
    c = k * x + b * y
    steps = [f"The point must satisfy the equation: {x}k + {b}({y}) = {c}", *combine_and_solve(x, b * y, c, "k")]
    return Draw(k, steps, e=f"kx + {b}y = {c}", x=x, y=y)


@family(
    ["Multiplying and reducing fractions", "Points in the plane", "Graphing lines"],
    "At what point does the graph of {e} cross the vertical line x = {x}?",
    "To graph {e}, you plot the point with x = {x}. Give that point as an ordered pair.",
)
def plot_fractional_line(rng: Random) -> Draw:
    m, (k, b) = proper_fraction(rng, 5), signed(rng, 2, 1, 5)
    x = k * m.denominator
    steps = [f"Substitute {x} for x: y = {m} * {x} + {b}", f"Simplify: y = {m * x} + {b} = {m * x + b}"]
    return with_point(x, m * x + b, steps, e=f"y = {poly(m, b)}", x=x)


@family(
    ["Solving by dividing or multiplying", "Points in the plane", "Intercepts of a line"],
    "Find the {axis}-intercept of the line {e}, as an ordered pair.",
    "At what point does the graph of {e} cross the {axis}-axis?",
)
def intercept_of_standard_form(rng: Random) -> Draw:
    (a, b), (k,), axis = _standard_form(rng), signed(rng, 1, 1, 3), rng.choice("xy")
    c = a * b * k
    e = f"{a}x + {b}y = {c}"
    other, coefficient, point = ("y", a, (b * k, 0)) if axis == "x" else ("x", b, (0, a * k))
    steps = [f"On the {axis}-axis, {other} is zero: {plug(e, **{other: 0})}", *divide(coefficient, c, axis)]
    return with_point(*point, steps, e=e, axis=axis)


@family(
    ["Collecting terms to solve", "Intercepts of a line"],
    "The number of liters in a tank after x minutes of draining is {e}. "
    "Find the x-intercept of this line, the number of minutes until it is empty.",
    "The balance in dollars on a gift card after x lunches is {e}. "
    "Use the x-intercept to find how many lunches empty the card.",
)
def time_to_empty(rng: Random) -> Draw:
    rate, x = pick(rng, 2, 4, 15)
    steps = [f"At the x-intercept, y is zero: {rate * x} - {rate}x = 0", *isolate(-rate, rate * x, 0)]
    return Draw(x, steps, e=f"y = {rate * x} - {rate}x")


@family(
    ["Solving by dividing or multiplying", "Graphing lines", "Intercepts of a line"],
    "The line {e} and the two axes enclose a triangle. Use the intercepts to find its area.",
    "Find the area of the triangle whose corners are the origin and the two intercepts of {e}.",
)
def intercept_triangle(rng: Random) -> Draw:
    (a, b), k = pick(rng, 2, 2, 5), rng.randint(1, 3)
    c = a * b * k
    require(c * k % 2 == 0)
    steps = [
        f"Set y to zero for the x-intercept: {c}/{a} = {b * k}",
        f"Set x to zero for the y-intercept: {c}/{b} = {a * k}",
        f"Take half of base times height: 1/2 * {b * k} * {a * k} = {c * k // 2}",
    ]
    return Draw(c * k // 2, steps, e=f"{a}x + {b}y = {c}")


@family(
    ["Adding integers", "Points in the plane", "Slope as rise over run"],
    "Find the slope of the line through ({x1}, {y1}) and ({x2}, {y2}).",
    "A line passes through ({x1}, {y1}) and ({x2}, {y2}). What is its slope?",
)
def slope_from_points(rng: Random) -> Draw:
    (x1, x2), (y1, y2) = sorted(signed(rng, 2, 1, 6)), signed(rng, 2)
    m = Fraction(y2 - y1, x2 - x1)
    require(m.denominator <= 3 and x2 - x1 > 1)
    steps = [
        f"Divide the rise by the run: m = {_slope_formula(x1, y1, x2, y2)}",
        f"Simplify: m = {y2 - y1}/{x2 - x1} = {m}",
    ]
    return Draw(m, steps, x1=x1, y1=y1, x2=x2, y2=y2)


@family(
    ["Multiplying integers", "Points in the plane", "Slope as rise over run"],
    "A line with slope {m} passes through ({x1}, {y1}) and ({x2}, y). Find y.",
    "A line of slope {m} joins the points ({x1}, {y1}) and ({x2}, y). What is y?",
)
def coordinate_from_slope(rng: Random) -> Draw:
    (m, y1), x1, run = signed(rng, 2, 2, 6), rng.randint(1, 5), rng.randint(2, 5)
    steps = [
        f"Find the run: {x1 + run} - {x1} = {run}",
        f"The rise is the slope times the run: {m} * {run} = {m * run}",
        f"Add the rise to the first height: y = {y1} + {m * run} = {y1 + m * run}",
    ]
    return Draw(y1 + m * run, steps, m=m, x1=x1, y1=y1, x2=x1 + run)


@family(
    ["Multiplying and reducing fractions", "Slope as rise over run"],
    "A roof rises {rise} feet over a horizontal distance of {run} feet. Give its slope as a fraction in lowest terms.",
    "A path climbs {rise} meters for every {run} meters of horizontal distance. "
    "What is its slope, as a reduced fraction?",
)
def slope_of_incline(rng: Random) -> Draw:
    m, k = proper_fraction(rng, 8), rng.randint(2, 6)
    rise, run = k * m.numerator, k * m.denominator
    return Draw(
        m,
        [f"Divide the rise by the run: m = {rise}/{run}", f"Divide top and bottom by {k}: m = {m}"],
        rise=rise,
        run=run,
    )


@family(
    ["Rearranging formulas", "Slope-intercept form"],
    "Find the slope of the line {e}.",
    "What is the slope of the graph of {e}?",
)
def slope_from_equation(rng: Random) -> Draw:
    (a, b), (k,) = _standard_form(rng), signed(rng, 1, 1, 6)
    steps = [*isolate_y(a, b, b * k), f"The slope is the coefficient of x: m = {Fraction(-a, b)}"]
    return Draw(Fraction(-a, b), steps, e=f"{a}x + {b}y = {b * k}")


@family(
    ["Multiplying and reducing fractions", "Slope as rise over run", "Slope-intercept form"],
    "What is the slope of a line perpendicular to {e}?",
    "A line meets {e} at a right angle. Find its slope.",
)
def perpendicular_slope(rng: Random) -> Draw:
    top, b = signed(rng, 2, 2, 7)
    m = Fraction(top, rng.randint(1, 5))
    require(abs(m) != 1)
    steps = [
        f"Perpendicular slopes multiply to -1, and the given slope is {m}: {m} * m = -1",
        f"Take the negative reciprocal: m = {-1 / m}",
    ]
    return Draw(-1 / m, steps, e=f"y = {poly(m, b)}")


@family(
    ["Slope as rise over run", "Slope-intercept form"],
    "A taxi ride costs {b} dollars at the start and {cost} dollars in all after {x} miles, at a fixed price per mile. "
    "Write the cost y of x miles in slope-intercept form.",
    "A plant is {b} cm tall now and will be {cost} cm tall after {x} weeks of steady growth. "
    "Write its height y after x weeks in slope-intercept form.",
)
def linear_model(rng: Random) -> Draw:
    m, b, x = rng.randint(2, 5), rng.randint(3, 9), rng.randint(3, 8)
    steps = [
        f"The starting value is the y-intercept: b = {b}",
        f"The change per unit is the slope: m = ({m * x + b} - {b})/{x} = {m}",
        f"Put both into slope-intercept form: y = {m}x + {b}",
    ]
    return Draw(f"y = {m}x + {b}", steps, b=b, cost=m * x + b, x=x)


@family(
    ["Distributive and regrouping laws", "Slope-intercept form", "Writing a line's equation"],
    "Find the line with slope {m} through ({x}, {y}), in slope-intercept form.",
    "A line has slope {m} and contains the point ({x}, {y}). Write its equation in slope-intercept form.",
)
def line_from_point_and_slope(rng: Random) -> Draw:
    (m,), (x, y) = signed(rng, 1, 2, 5), signed(rng, 2, 1, 7)
    return Draw(*_through_point(m, x, y), m=m, x=x, y=y)


@family(
    ["Slope as rise over run", "Slope-intercept form", "Writing a line's equation"],
    "Find the line through ({x1}, {y1}) and ({x2}, {y2}), in slope-intercept form.",
    "A line contains the points ({x1}, {y1}) and ({x2}, {y2}). Write its equation in slope-intercept form.",
)
def line_from_two_points(rng: Random) -> Draw:
    (m, y1), (x1, x2) = signed(rng, 2, 2, 5), sorted(pick(rng, 2, 1, 6))
    y2 = y1 + m * (x2 - x1)
    line, steps = _through_point(m, x1, y1)
    return Draw(
        line, [f"Find the slope: m = {_slope_formula(x1, y1, x2, y2)} = {m}", *steps], x1=x1, y1=y1, x2=x2, y2=y2
    )


@family(
    ["Distributive and regrouping laws", "Slope-intercept form", "Writing a line's equation"],
    "Find the line parallel to {e} through ({x}, {y}), in slope-intercept form.",
    "A line is parallel to {e} and contains ({x}, {y}). Write its equation in slope-intercept form.",
)
def parallel_line(rng: Random) -> Draw:
    (m, b), (x, y) = signed(rng, 2, 2, 5), signed(rng, 2, 1, 6)
    require(y not in (m * x + b, m * x))
    line, steps = _through_point(m, x, y)
    return Draw(line, [f"Parallel lines have the same slope: m = {m}", *steps], e=f"y = {poly(m, b)}", x=x, y=y)


@family(
    ["Rearranging formulas", "One-variable inequalities", "Two-variable inequalities"],
    "To graph {e}, first solve it for y. What inequality do you get?",
    "Describe the half-plane {e} by an inequality with y alone on the left.",
)
def half_plane_for_y(rng: Random) -> Draw:
    (b,), (m, k), relation = signed(rng, 1, 2, 4), signed(rng, 2, 1, 5), rng.choice(INEQUALITIES)
    require(m * b < 0)
    answer = f"y {REVERSED[relation] if b < 0 else relation} {poly(m, k)}"
    return Draw(answer, isolate_y(-m * b, b, k * b, relation), e=f"{-m * b}x + {b}y {relation} {k * b}")


@family(
    ["Rearranging formulas", "Graphing lines", "Two-variable inequalities"],
    "A graph shows {e} as a {style} line with the region {side} it shaded. "
    "Write the inequality with y alone on the left.",
    "The region {side} the {style} boundary line {e} is shaded. Which inequality, solved for y, does the graph show?",
)
def inequality_from_graph(rng: Random) -> Draw:
    a, (c,), relation = rng.randint(2, 6), signed(rng, 1), rng.choice(INEQUALITIES)
    style, side = "solid" if "=" in relation else "dashed", "above" if ">" in relation else "below"
    answer = f"y {relation} {poly(-a, c)}"
    steps = [
        f"Solve the boundary's equation for y: y = {poly(-a, c)}",
        f"Take the points {side} the line, {'and' if '=' in relation else 'but not'} those on it: {answer}",
    ]
    return Draw(answer, steps, e=f"{a}x + y = {c}", style=style, side=side)


@family(
    ["Points in the plane", "One-variable inequalities", "Two-variable inequalities"],
    "What is the greatest integer y for which ({x}, y) is a solution of {e}?",
    "The point ({x}, y) lies in the region {e}. Find the greatest integer that y can be.",
)
def highest_point_in_half_plane(rng: Random) -> Draw:
    (a, b), (x, y) = pick(rng, 2, 2, 5), pick(rng, 2, 1, 8)
    c = a * x + b * (y + 1)
    e = f"{a}x + {b}y < {c}"
    steps = [
        f"Substitute {x} for x: {a * x} + {b}y < {c}",
        *isolate(b, a * x, c, "y", "<"),
        f"Take the greatest integer below {y + 1}: y = {y}",
    ]
    return Draw(y, steps, x=x, e=e)
