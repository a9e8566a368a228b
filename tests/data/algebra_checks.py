"""A second route to the answer of every algebra family, and the check of a worked step.

A check takes a problem's text and its answer, asserts that the answer is right, and returns the `Truth` that the
steps are then held to.
"""

import re
from dataclasses import dataclass
from math import gcd

import numpy as np

from tests.data.algebra_reading import RELATION, close, formulas, holds, letters, numbers, plain, sides, value

SAMPLES = np.array([0.7, 1.3, 2.9, 4.1, 6.3])
ANYWHERE = {"x": SAMPLES, "y": SAMPLES[::-1] + 0.5}
LINE = np.arange(-100 * 60, 100 * 60 + 1) / 60
PLANE = dict(zip("xy", (axis.ravel() for axis in np.mgrid[-12:13.0, -60:61.0]), strict=True))
X = np.arange(1.0, 10_001)
COINS = {"nickels": 5, "dimes": 10, "quarters": 25}
UNITS = {"feet": 12, "pounds": 16, "hours": 60, "gallons": 4}


@dataclass
class Truth:
    world: dict
    """Values of the letters at which every step must hold."""
    grid: dict | None = None
    inside: np.ndarray | None = None
    """Where on the grid a step that is an inequality must hold, and nowhere else."""


def same(a, b):
    return bool(np.all(close(a, b)))


def step_is_true(mathematics, answer, truth):
    return all(_is_true(part, answer, truth) for part in re.split(r"\\text\{(?: and |, so )\}", mathematics))


def _is_true(statement, answer, truth):
    if not re.search(r"[<>=]|\\le|\\ge", statement):
        return same(value(statement, truth.world), value(answer, truth.world))
    if truth.grid and re.search(r"[<>]|\\le|\\ge", statement):
        return np.array_equal(holds(statement, truth.grid), truth.inside)
    return bool(np.all(holds(statement, truth.world)))


def relations(text):
    return [formula for formula in formulas(text) if re.search(RELATION, formula)]


def zeros(expression, **world):
    """Every x at which an expression is zero, found by scanning the number line and interpolating."""
    heights = value(expression, {"x": LINE, **world})
    heights = np.where(np.abs(heights) < 1e-9, 0, heights)
    with np.errstate(all="ignore"):
        crossings = LINE[:-1][(heights[:-1] * heights[1:] < 0) & (np.abs(np.diff(heights)) < 0.5)]
    return np.sort(np.concatenate([LINE[heights == 0], crossings]))


def difference(equation):
    return "({}) - ({})".format(*sides(equation))


def only(found):
    assert len(found) == 1
    return found[0]


def whole(condition):
    """The one positive whole number X that meets a condition."""
    return only(X[condition])


def height(equation, x):
    """The y of the point on a graph above x."""
    at_zero, at_one = (value(difference(equation), {"x": x, "y": y}) for y in (0, 1))
    return at_zero / (at_zero - at_one)


def slope(equation):
    return height(equation, 1) - height(equation, 0)


def longest(text):
    return max(formulas(text), key=len)


def equal_to(read):
    """The answer is the same function of x and y as the expression that `read` makes of the text."""

    def check(text, answer):
        assert same(value(read(text), ANYWHERE), value(answer, ANYWHERE))
        return Truth(ANYWHERE)

    return check


rewritten = equal_to(longest)


def factored(text, answer):
    assert re.fullmatch(r"\d*x?(\^\{\d\})?(\([^()]+\)(\^\{2\})?)+", answer)
    for factor in re.findall(r"\((.*?)\)", answer):
        coefficients = [int(found or 1) for found in re.findall(r"(?:^| [-+] )(\d*)", factor)]
        assert gcd(*coefficients) == 1
        assert "^" not in factor or ("^{3}" not in factor and not len(zeros(factor)))
    return rewritten(text, answer)


def prime_powers(text, answer):
    primes = [int(factor.split("^")[0]) for factor in answer.split(r"\cdot")]
    assert len(set(primes)) == len(primes)
    assert all(prime % divisor for prime in primes for divisor in range(2, prime))
    return rewritten(text, answer)


def scientific(text, answer):
    assert re.fullmatch(r"[1-9](\.\d+)? \\times 10\^\{-?\d\}", answer)
    return rewritten(text, answer)


def evaluated(text, answer):
    expression, *given = formulas(text)
    world = {name.strip(): value(number) for name, number in map(sides, given)}
    assert same(value(expression, world), value(answer))
    return Truth(world)


def zeros_of(read, **world):
    """The answer lists every zero of the expression that `read` makes of the text."""

    def check(text, answer):
        given, scanned = np.atleast_1d(value(answer)), zeros(read(text), **world)
        assert len(given) == len(scanned) and np.allclose(given, scanned, atol=1 / 60, rtol=0)
        assert same(value(read(text), {"x": given, **world}), 0)
        return Truth({"x": given})

    return check


solved = zeros_of(lambda text: difference(only(relations(text))))


def rearranged(text, answer):
    formula, (letter, expression) = only(relations(text)), sides(answer)
    letter = letter.strip()
    assert re.search(rf"(?:for|give) {letter}(?:\.| in terms)", text) and letter not in letters(expression)
    world = {name: SAMPLES + shift for shift, name in enumerate(sorted(letters(formula)))}
    world[letter] = value(expression, world)
    assert np.all(holds(formula, world))
    return Truth(world)


def inequality(text, answer):
    given = only(relations(text))
    if style := re.search("solid|dashed", text):
        given = given.replace("=", (">" if "above" in text else "<") + ("=" if style[0] == "solid" else ""))
    letter, bound = sides(answer)
    grid = PLANE if letter == "y " else {"x": LINE}
    assert letter in ("x ", "y ") and letter.strip() not in letters(bound)
    assert np.array_equal(holds(given, grid), holds(answer, grid))
    return Truth({"x": SAMPLES, "y": value(bound, ANYWHERE)}, grid, holds(given, grid))


def meeting_point(read):
    """The answer is the one point that solves the two equations that `read` makes of the text."""

    def check(text, answer):
        equations = [difference(equation) for equation in read(text)]
        world = dict(zip("xy", value(answer), strict=True))
        corners = np.array([value(e, {"x": np.array([0, 1, 0]), "y": np.array([0, 0, 1])}) for e in equations])
        assert np.linalg.matrix_rank(corners[:, 1:] - corners[:, :1]) == 2
        assert all(same(value(equation, world), 0) for equation in equations)
        return Truth(world)

    return check


def line(solve):
    """The answer is y = mx + b through the point and with the slope that `solve` gives."""

    def check(text, answer):
        m, x, y = solve(text)
        assert re.fullmatch(r"y = -?\d*x( [-+] \d+)?", answer)
        assert same(slope(answer), m) and same(height(answer, x), y)
        return Truth({"x": SAMPLES, "y": height(answer, SAMPLES), "m": m, "b": y - m * x})

    return check


def from_text(solve):
    """`solve` gives the answer, which the steps may call x, or the values of the steps' letters, answer first."""

    def check(text, answer):
        found = solve(text)
        world = found if isinstance(found, dict) else {"x": found}
        expected, given = np.asarray(next(iter(world.values()))), value(answer)
        assert expected.shape == given.shape and same(expected, given)
        return Truth(world)

    return check


def from_numbers(solve):
    return from_text(lambda text: solve(*numbers(text)))


def best_whole(choose, condition):
    """The answer is the least or greatest whole number x that meets a condition on the numbers in the text."""

    def check(text, answer):
        x = choose(X[condition(X, *numbers(text))])
        assert same(value(answer), x)
        return Truth({"x": x}, {"x": LINE}, condition(LINE, *numbers(text)))

    return check


def two_parts(total, a, b, worth):
    """Two amounts with this total that are worth this much, at a and b each."""
    x = whole(close(a * X + b * (total - X), worth))
    assert x < total
    return {"x": x, "y": total - x}


def point(x, y):
    return {"point": (x, y), "x": x, "y": y}


def consecutive(text, combine, count):
    run = X + np.arange(count)[:, None] * (2 if re.search("even|odd", text) else 1)
    x = whole(combine(run, axis=0) == only(numbers(text)))
    assert ("even", "odd")[1 - int(x) % 2] not in text
    return x


def coin_count(text):
    (count, cents), names = numbers(text), re.findall("|".join(COINS), text)
    return two_parts(count, COINS[names[-1]], COINS[only(list(set(names) - {names[-1]}))], cents)


def mixed_units(text):
    large, small = numbers(text)
    return large * UNITS[re.search(r"\d (\w+)", text)[1]] + small


def moved_point(text):
    x, y, across, vertical = numbers(text)
    return point(x - across if " left" in text else x + across, y - vertical if " down" in text else y + vertical)


def given_x(text):
    return float(re.search(r"\((\d+|-\d+), y\)", text)[1])


def completed_pair(text):
    return {"y": height(only(relations(text)), given_x(text)), "x": given_x(text)}


def highest_point(text):
    world = {"x": given_x(text), "y": np.arange(-100.0, 101)}
    inside = np.all([holds(relation, world) for relation in relations(text)], axis=0)
    return {"y": world["y"][inside].max(), "x": world["x"]}


def coefficient_from_point(text):
    equation, pair = formulas(text)
    x, y = value(pair)
    return {"k": whole(holds(equation, {"k": X, "x": x, "y": y}))}


def on_graph(equation):
    return {"x": SAMPLES, "y": height(equation, SAMPLES)}


def slope_of_equation(text):
    equation = only(relations(text))
    return {"m": slope(equation), **on_graph(equation)}


def parallel_system(text):
    first, second = relations(text)
    assert re.fullmatch(r"y = kx [-+] \d", second) and height(first, 0) != height(second.replace("kx", "0"), 0)
    return {"k": slope(first), **on_graph(first)}


def x_intercept(text):
    return zeros(difference(only(relations(text))), y=0).max()


def two_purchases(a, b, first, c, d, second):
    return dict(zip("xy", np.linalg.solve([[a, b], [c, d]], [first, second]), strict=True))


def most_under_two_limits(count, budget, a, b):
    x, y = np.mgrid[0:100, 0:100]
    best = x[(x + y >= count) & (a * x + b * y <= budget)].max()
    return {"x": best, "y": count - best}


def missing_factor(text):
    return "({})/({})".format(*formulas(text))


def monomial_gcf(text):
    (a, m), (b, n) = map(numbers, formulas(text))
    return f"{gcd(int(a), int(b))}x^{min(m, n)}"


def remainder(text):
    dividend, divisor = formulas(text)
    return str(value(dividend, {"x": only(zeros(divisor))}))


def coefficients(text):
    """Those of the problem's quadratic, highest power first."""
    quadratic = next(side for side in sides(longest(text)) if "^2" in side)
    return np.polyfit(SAMPLES, value(quadratic, ANYWHERE), 2).round(6)


def discriminant(text):
    a, *_ = quadratic = coefficients(text)
    return round(((a * np.diff(np.roots(quadratic))[0]) ** 2).real, 4) + 0.0


def vertex(text):
    heights = height(only(relations(text)), LINE)
    turn = np.argmin(heights * coefficients(text)[0])
    return point(LINE[turn].round(6), heights[turn].round(6))


def square_variation(text, answer):
    y, x = numbers(text)
    assert re.fullmatch(r"y = \d+x\^\{2\}", answer) and same(height(answer, x), y)
    return Truth({"k": y / x**2, **on_graph(answer)})


def two_point_line(x1, y1, x2, y2):
    return np.polyfit([x1, x2], [y1, y2], 1)[0].round(12), x1, y1


def denominator(text):
    return longest(text).split("/")[1]


def is_simplified(answer):
    """Fractions are reduced, radicands hold no perfect power, no root is below a bar, and no terms are alike."""
    for top, bottom in re.findall(r"\\frac\{((?:[^{}]|\{\d+\})+)\}\{((?:[^{}]|\{\d+\})+)\}", answer):
        sizes = [int(found or 1) for part in (top, bottom) for found in re.findall(r"(?:^| [-+] )(\d*)", part)]
        in_x = letters(top) == letters(bottom) == {"x"}
        if gcd(*sizes) > 1 or "sqrt" in bottom or (in_x and set(zeros(top)) & set(zeros(bottom))):
            return False
    for index, radicand in re.findall(r"\\sqrt(?:\[(\d)\])?\{(\d+)", answer):
        if any(int(radicand) % base ** int(index or 2) == 0 for base in range(2, 20)):
            return False
    if re.search(r"[(,]|\\frac", answer):
        return True
    kinds = [term.lstrip("-.0123456789") for term in re.split(" [-+] ", sides(answer)[-1].strip())]
    return len(set(kinds)) == len(kinds) and "^(-" not in plain(answer.split(r"\times")[0])


def unbracketed(text, answer):
    assert "(" not in re.sub(r"\}\{.*", "", answer) and answer.count(r"\frac") <= 1
    return rewritten(text, answer)


def _each(check, families):
    return dict.fromkeys(families.split(), check)


CHECKS = {
    **_each(
        unbracketed,
        """
        order_of_operations combine_like_terms integer_chain absolute_values signed_product_and_quotient
        signed_order_of_operations reduce_fraction multiply_fractions divide_fractions add_fractions
        fraction_order_of_operations decimal_sum decimal_product roots_as_integer decimal_as_ratio
        distribute_and_combine distribute_fraction regroup_product polynomial_sum polynomial_difference
        monomial_product power_of_monomial power_then_product monomial_times_trinomial binomial_product
        binomial_times_trinomial binomial_square conjugate_product conjugate_arithmetic monomial_quotient
        power_then_quotient power_of_quotient divide_by_monomial divide_by_binomial negative_power
        negative_exponent_product reduce_quadratic_fraction reduce_opposite_factors multiply_monomial_fractions
        multiply_factored_fractions divide_algebraic_fractions add_like_fractions subtract_like_fractions
        opposite_denominators add_over_monomials add_over_binomials whole_minus_fraction numeric_complex_fraction
        clear_small_denominators fraction_over_fraction root_of_sum root_of_square_monomial simplify_root
        simplify_variable_root simplify_root_of_fraction collect_two_radicals simplify_then_add_radicals
        subtract_variable_radicals radical_product distribute_radical radical_binomial_product radical_quotient
        rationalize_single_root rationalize_with_conjugate evaluate_fractional_power negative_fractional_power
        multiply_fractional_powers
        """,
    ),
    **_each(
        factored,
        """
        common_monomial_factor factor_by_grouping factor_monic_trinomial factor_two_variable_trinomial
        factor_prime_leading factor_composite_leading factor_difference_of_squares factor_perfect_square
        factor_cubes common_factor_then_trinomial common_factor_then_squares grouping_then_squares
        """,
    ),
    **_each(
        solved,
        """
        one_step_addition simplify_then_subtract one_step_division fraction_coefficient combine_then_divide
        two_step_equation variables_on_both_sides terms_on_both_sides equation_with_parentheses
        parentheses_on_both_sides subtracted_parentheses sum_of_fraction_terms decimal_coefficients
        fractions_on_both_sides solve_monic_quadratic zero_product solve_by_common_factor reciprocal_equation
        two_algebraic_fractions fraction_equation_to_quadratic solve_proportion isolate_root_and_square
        roots_on_both_sides extraneous_root isolate_square squared_binomial_equation irrational_square_roots
        complete_square_to_solve complete_square_with_radical formula_with_rational_roots
        formula_with_irrational_roots
        """,
    ),
    **_each(
        meeting_point(relations),
        """
        pair_from_rule cross_horizontal_line plot_fractional_line intersection_point substitute_expression
        isolate_then_substitute substitute_multiple add_equations scale_one_equation scale_both_equations
        corner_of_region
        """,
    ),
    **_each(inequality, "two_step_inequality reversed_inequality inequality_with_parentheses"),
    **_each(inequality, "half_plane_for_y inequality_from_graph"),
    **_each(evaluated, "evaluate_two_variables evaluate_at_negative"),
    **_each(rearranged, "solve_for_y solve_product_formula solve_cost_formula"),
    **_each(scientific, "scientific_notation scientific_product"),
    **_each(equal_to(missing_factor), "side_from_area other_binomial_factor"),
    **_each(equal_to(lambda text: f"cbrt({longest(text)})"), "simplify_cube_root cube_root_of_monomial"),
    **_each(from_text(highest_point), "highest_point_in_half_plane highest_point_in_region"),
    **_each(from_numbers(lambda b, c, a: whole(close(X / b, a / c))), "scale_by_proportion similar_triangles"),
    "least_common_multiple": from_numbers(lambda a, b: X[(X % a == 0) & (X % b == 0)].min()),
    "prime_factorization": prime_powers,
    "identical_groups": from_numbers(lambda a, b: X[(a % X == 0) & (b % X == 0)].max()),
    "rise_and_fall": from_numbers(lambda start, up, down: start + up - down),
    "fraction_left_over": from_numbers(lambda had, used: had - used),
    "decimal_left_over": from_numbers(lambda count, each, had: had - count * each),
    "number_line_distance": from_numbers(lambda p, q: abs(p - q)),
    "mixed_units": from_text(mixed_units),
    "metric_units": from_text(lambda text: only(numbers(text)) / (100 if "centi" in text else 1000)),
    "fahrenheit_to_celsius": from_text(
        lambda text: {"C": value(sides(relations(text)[0])[1], {"F": numbers(text)[0]})}
    ),
    "amount_before": from_numbers(lambda gone, left: whole(X - gone == left)),
    "number_puzzle": from_numbers(lambda less, times, result: whole(times * X - less == result)),
    "consecutive_sum": from_text(lambda text: consecutive(text, np.sum, 3)),
    "two_parts": from_numbers(lambda total, more: (total - more) / 2),
    "whole_from_percent": from_numbers(lambda part, percent: whole(X * percent == 100 * part)),
    "percent_increase": from_numbers(lambda old, new: whole(old * (100 + X) == 100 * new)),
    "sale_price": from_numbers(lambda price, percent: price * (1 - percent / 100)),
    "simple_interest": from_numbers(lambda principal, percent, years: principal * percent * years / 100),
    "coin_count": from_text(coin_count),
    "ticket_count": from_numbers(lambda a, b, more, total: whole(a * X + b * (X + more) == total)),
    "blend_price": from_numbers(lambda a, amount, b, mean: whole(close((a * X + b * amount) / (X + amount), mean))),
    "triangle_angles": from_numbers(lambda known, more: (180 - known - more) / 2),
    "rectangle_width": from_numbers(lambda more, perimeter: (perimeter / 2 - more) / 2),
    "missing_leg": from_numbers(lambda hypotenuse, leg: whole(close(np.hypot(X, leg), hypotenuse))),
    "opposite_directions": from_numbers(lambda a, b, distance: distance / (a + b)),
    "catching_up": from_numbers(lambda slow, lead, fast: whole(fast * X == slow * (X + lead))),
    "speed_from_minutes": from_numbers(lambda distance, minutes: distance / minutes * 60),
    "most_within_limit": best_whole(max, lambda x, fee, each, limit: fee + each * x <= limit + 1e-9),
    "fewest_for_profit": best_whole(min, lambda x, each, cost, goal: each * x - cost >= goal - 1e-9),
    "lowest_score_needed": best_whole(min, lambda x, a, b, goal: (a + b + x) / 3 >= goal),
    "complete_ordered_pair": from_text(completed_pair),
    "move_point": from_text(moved_point),
    "coefficient_from_point": from_text(coefficient_from_point),
    "intercept_of_standard_form": meeting_point(lambda text: [*relations(text), "y = 0" if "x-" in text else "x = 0"]),
    "time_to_empty": from_text(x_intercept),
    "intercept_triangle": from_text(lambda text: x_intercept(text) * height(only(relations(text)), 0) / 2),
    "slope_from_points": from_numbers(lambda *points: {"m": two_point_line(*points)[0]}),
    "coordinate_from_slope": from_numbers(lambda m, x1, y1, x2: {"y": y1 + m * (x2 - x1)}),
    "slope_of_incline": from_numbers(lambda rise, run: {"m": rise / run}),
    "slope_from_equation": from_text(slope_of_equation),
    "perpendicular_slope": from_text(lambda text: {"m": np.tan(np.arctan(slope(relations(text)[0])) + np.pi / 2)}),
    "linear_model": line(lambda text: two_point_line(0, *(numbers(text)[i] for i in (0, 2, 1)))),
    "line_from_point_and_slope": line(numbers),
    "line_from_two_points": line(lambda text: two_point_line(*numbers(text))),
    "parallel_line": line(lambda text: (slope(only(relations(text))), *numbers(text)[-2:])),
    "system_without_solution": from_text(parallel_system),
    "break_even": from_numbers(lambda b, m, c, n: {"x": (x := whole(b + m * X == c + n * X)), "y": b + m * x}),
    "sum_and_difference": from_numbers(lambda total, gap: two_parts(total, 1, -1, gap)),
    "two_purchases": from_numbers(two_purchases),
    "boat_and_current": from_numbers(lambda down, a, up, b: two_purchases(a, a, down, b, -b, up)),
    "count_and_value": from_numbers(lambda count, worth, a, b: two_parts(count, a, b, worth)),
    "mix_solutions": from_numbers(lambda a, b, total, mean: two_parts(total, max(a, b), min(a, b), total * mean)),
    "split_investment": from_numbers(lambda total, a, b, paid: two_parts(total, max(a, b), min(a, b), 100 * paid)),
    "most_under_two_limits": from_numbers(most_under_two_limits),
    "polynomial_total": equal_to(lambda text: " + ".join(formulas(text))),
    "division_remainder": equal_to(remainder),
    "monomial_gcf": equal_to(monomial_gcf),
    "excluded_values": zeros_of(denominator),
    "working_together": from_numbers(lambda a, b: whole(close(X / a + X / b, 1))),
    "working_alone": from_numbers(lambda together, a: whole(close(together / a + together / X, 1))),
    "equal_travel_times": from_numbers(lambda far, near, more: whole(close(far / (X + more), near / X))),
    "direct_variation": from_numbers(lambda y, x, new: {"y": y * new / x, "k": y / x}),
    "inverse_variation": from_numbers(lambda y, x, new: {"y": y * x / new, "k": y * x}),
    "variation_with_square": square_variation,
    "estimate_root": from_numbers(lambda n: X[np.sqrt(n) > X].max()),
    "cube_and_fourth_root": from_numbers(lambda cube, fourth: np.cbrt(cube) + fourth**0.25),
    "completing_constant": from_text(lambda text: -value(longest(text), {"x": LINE}).min()),
    "discriminant": from_text(discriminant),
    "consecutive_product": from_text(lambda text: consecutive(text, np.prod, 2)),
    "width_from_area": from_numbers(lambda more, area: whole(X * (X + more) == area)),
    "time_to_land": from_text(lambda text: whole(value(longest(text), {"x": X}) == 0)),
    "parabola_vertex": from_text(vertex),
    "parabola_intercepts": zeros_of(lambda text: difference(only(relations(text))), y=0),
    "parabola_maximum": from_text(lambda text: {name: vertex(text)[name] for name in "yx"}),
}
