"""Systems of two linear equations or inequalities."""

from random import Random

from data.problem_families import family, require

from .common import (
    Draw,
    collect,
    combine_and_solve,
    decimal,
    divide,
    isolate,
    isolate_y,
    pick,
    plug,
    poly,
    signed,
    with_point,
    wrap,
)

BY_SUBSTITUTION = (
    "Solve by substitution: {first} and {second}. Give the pair (x, y).",
    "Use substitution to find the pair (x, y) with {first} and {second}.",
)
BY_ELIMINATION = (
    "Solve by elimination: {first} and {second}. Give the pair (x, y).",
    "Use elimination to find the pair (x, y) with {first} and {second}.",
)


def _equation(a: int, b: int, x: int, y: int) -> str:
    """The equation with these coefficients that (x, y) solves."""
    return f"{a}x + {b}y = {a * x + b * y}"


def _crossing_lines(rng: Random) -> tuple[int, int, int, int, int]:
    """Two slopes, each with its intercept, and the x at which the lines cross."""
    (m, n), (x, b) = sorted(signed(rng, 2, 1, 4), reverse=True), signed(rng, 2, 1, 5)
    return m, b, n, (m - n) * x + b, x


def _height(m: int, b: int, x: int) -> str:
    return f"y = {plug(poly(m, b), x=x)} = {m * x + b}"


def _add_to_find_x(a: int, c: int, x: int) -> list[str]:
    """The steps that find x from two equations in which it has these coefficients, and y has opposite ones."""
    return [f"Add the equations: {a + c}x = {(a + c) * x}", *divide(a + c, (a + c) * x)]


def _eliminated(a: int, b: int, c: int, d: int, x: int, y: int, steps: list[str]) -> Draw:
    back = f"Put x into the first equation and solve for y: {a * x} + {b}y = {a * x + b * y}, so y = {y}"
    return with_point(x, y, [*steps, back], first=_equation(a, b, x, y), second=_equation(c, d, x, y))


def _total_and_value(a: int, b: int, x: int, y: int) -> list[str]:
    """The steps that find x once x + y and ax + by are known."""
    value = a * x + b * y
    return [
        f"Replace y in the second equation: {a}x + {b}({x + y} - x) = {value}",
        *combine_and_solve(a - b, b * (x + y), value),
    ]


@family(
    ["Graphing lines", "Slope-intercept form", "Intersecting lines"],
    "At what point do the graphs of {first} and {second} cross?",
    "Solve the system {first} and {second} by finding the point where the lines meet.",
)
def intersection_point(rng: Random) -> Draw:
    m, b, n, c, x = _crossing_lines(rng)
    steps = [f"Where the lines cross, their heights are equal: {poly(m, b)} = {poly(n, c)}", *collect(m, b, n, c)]
    steps.append(f"Find the height there: {_height(m, b, x)}")
    return with_point(x, m * x + b, steps, first=f"y = {poly(m, b)}", second=f"y = {poly(n, c)}")


@family(
    ["Rearranging formulas", "Slope-intercept form", "Intersecting lines"],
    "For what value of k does the system {first} and {second} have no solution?",
    "The graphs of {first} and {second} never meet. Find k.",
)
def system_without_solution(rng: Random) -> Draw:
    b, (k, c, d) = rng.randint(2, 4), signed(rng, 3, 1, 7)
    require(k < 0)
    steps = [*isolate_y(-k * b, b, c * b), f"Lines that never meet have equal slopes: k = {k}"]
    return Draw(k, steps, first=f"{-k * b}x + {b}y = {c * b}", second=f"y = kx + {d}")


@family(
    ["Collecting terms to solve", "Slope-intercept form", "Intersecting lines"],
    "One gym charges {b} dollars to join and {m} dollars a visit. "
    "Another charges {c} dollars to join and {n} dollars a visit. At how many visits do their cost graphs cross?",
    "One tank starts with {b} liters and gains {m} liters a minute. Another starts with {c} liters and gains {n} "
    "liters a minute. After how many minutes do the graphs of their volumes cross?",
)
def break_even(rng: Random) -> Draw:
    (n, m), x, b = sorted(pick(rng, 2)), rng.randint(3, 12), 5 * rng.randint(2, 6)
    c = b + (m - n) * x
    steps = [
        f"Write a line for each: y = {m}x + {b} and y = {n}x + {c}",
        f"They cross where the heights are equal: {m}x + {b} = {n}x + {c}",
    ]
    return Draw(x, steps + collect(m, b, n, c), b=b, m=m, c=c, n=n)


@family(["Distributive and regrouping laws", "Collecting terms to solve", "Substitution method"], *BY_SUBSTITUTION)
def substitute_expression(rng: Random) -> Draw:
    (a, b), m, (k, x) = pick(rng, 2, 1, 4), rng.randint(1, 3), signed(rng, 2, 1, 5)
    y = m * x + k
    c = a * x + b * y
    steps = [
        f"Replace y in the second equation: {a}x + {b}({poly(m, k)}) = {c}",
        *combine_and_solve(a + b * m, b * k, c),
    ]
    steps.append(f"Put x into the first equation: {_height(m, k, x)}")
    return with_point(x, y, steps, first=f"y = {poly(m, k)}", second=_equation(a, b, x, y))


@family(["Rearranging formulas", "Collecting terms to solve", "Substitution method"], *BY_SUBSTITUTION)
def isolate_then_substitute(rng: Random) -> Draw:
    (b, a), (x, y) = sorted(pick(rng, 2, 2, 6)), signed(rng, 2, 1, 7)
    c = a * x + b * y
    steps = [
        f"Solve the first equation for y: y = {x + y} - x",
        f"Replace y in the second equation: {a}x + {b}({x + y} - x) = {c}",
        f"Simplify and solve for x: {poly(a - b, b * (x + y))} = {c}, so x = {x}",
        f"Find y from x: y = {x + y} - {wrap(x)} = {y}",
    ]
    return with_point(x, y, steps, first=_equation(1, 1, x, y), second=_equation(a, b, x, y))


@family(["Solving by dividing or multiplying", "Substitution method"], *BY_SUBSTITUTION)
def substitute_multiple(rng: Random) -> Draw:
    k, a, (b, y) = rng.randint(2, 4), rng.randint(2, 5), signed(rng, 2, 1, 6)
    c = (a * k + b) * y
    steps = [f"Replace x in the second equation: {a}({k}y) + {b}y = {c}", *combine_and_solve(a * k + b, 0, c, "y")]
    steps.append(f"Put y into the first equation: x = {k}({y}) = {k * y}")
    return with_point(k * y, y, steps, first=f"x = {k}y", second=_equation(a, b, k * y, y))


@family(["Solving by dividing or multiplying", "Points in the plane", "Elimination method"], *BY_ELIMINATION)
def add_equations(rng: Random) -> Draw:
    (a, c), b, (x, y) = pick(rng, 2, 1, 5), rng.randint(1, 4), signed(rng, 2, 1, 6)
    return _eliminated(a, b, c, -b, x, y, _add_to_find_x(a, c, x))


@family(["Distributive and regrouping laws", "Collecting terms to solve", "Elimination method"], *BY_ELIMINATION)
def scale_one_equation(rng: Random) -> Draw:
    (a, c), b, (x, y) = pick(rng, 2, 1, 4), rng.randint(2, 4), signed(rng, 2, 1, 6)
    steps = [f"Multiply the second equation by {b}: {_equation(b * c, -b, x, y)}", *_add_to_find_x(a, b * c, x)]
    return _eliminated(a, b, c, -1, x, y, steps)


@family(["Distributive and regrouping laws", "Collecting terms to solve", "Elimination method"], *BY_ELIMINATION)
def scale_both_equations(rng: Random) -> Draw:
    (a, c), (b, d), (x, y) = pick(rng, 2, 2, 5), pick(rng, 2, 2, 3), signed(rng, 2, 1, 5)
    scaled = f"{_equation(a * d, b * d, x, y)} and {_equation(b * c, -b * d, x, y)}"
    steps = [f"Multiply the first equation by {d} and the second by {b}: {scaled}", *_add_to_find_x(a * d, b * c, x)]
    return _eliminated(a, b, c, -d, x, y, steps)


@family(
    ["Number word problems", "Elimination method", "Word problems with two unknowns"],
    "Two numbers have a sum of {total} and a difference of {gap}. Find the larger number.",
    "The ages of two cousins add up to {total} years and differ by {gap} years. "
    "How many years old is the older cousin?",
)
def sum_and_difference(rng: Random) -> Draw:
    y, x = sorted(pick(rng, 2, 8, 35))
    require(x - y > 1)
    steps = [
        f"Let x be the larger number and y the smaller: x + y = {x + y} and x - y = {x - y}",
        *_add_to_find_x(1, 1, x),
    ]
    return Draw(x, steps, total=x + y, gap=x - y)


@family(
    ["Elimination method", "Word problems with two unknowns"],
    "At a cafe, {a} sandwiches and {b} drinks cost {first} dollars, while {c} sandwiches and {b} drinks cost {second} "
    "dollars. How many dollars does a sandwich cost?",
    "A class buys {a} binders and {b} pens for {first} dollars. "
    "Another buys {c} binders and {b} pens for {second} dollars. Find the price of a binder in dollars.",
)
def two_purchases(rng: Random) -> Draw:
    (c, a), b, x, y = sorted(pick(rng, 2, 2, 7)), rng.randint(2, 5), rng.randint(4, 9), rng.randint(1, 3)
    steps = [
        f"Let x be that price and y the other price: {_equation(a, b, x, y)} and {_equation(c, b, x, y)}",
        f"Subtract the second equation from the first: {a - c}x = {(a - c) * x}",
        *divide(a - c, (a - c) * x),
    ]
    return Draw(x, steps, a=a, b=b, c=c, first=a * x + b * y, second=c * x + b * y)


@family(
    ["Rearranging formulas", "Elimination method", "Word problems with two unknowns"],
    "A boat goes {down} miles downstream in {a} hours and {up} miles upstream in {b} hours. "
    "Find its speed in still water, in miles per hour.",
    "A ferry covers {down} km with the current in {a} hours and {up} km against it in {b} hours. "
    "What is its speed in still water, in km per hour?",
)
def boat_and_current(rng: Random) -> Draw:
    (a, b), x, y = pick(rng, 2, 2, 5), rng.randint(8, 20), rng.randint(1, 5)
    steps = [
        "Let x be the speed in still water and y that of the current: "
        f"{a}(x + y) = {a * (x + y)} and {b}(x - y) = {b * (x - y)}",
        f"Divide each equation by its time: x + y = {x + y} and x - y = {x - y}",
        *_add_to_find_x(1, 1, x),
    ]
    return Draw(x, steps, down=a * (x + y), a=a, up=b * (x - y), b=b)


@family(
    ["Substitution method", "Word problems with two unknowns", "Mixtures with two unknowns"],
    "A museum sold {count} tickets for {value} dollars. Adults paid {a} dollars and children {b} dollars. "
    "Use a system of equations to find the number of adult tickets.",
    "A grocer makes {count} pounds of trail mix worth {value} dollars from nuts at {a} dollars a pound and raisins at "
    "{b} dollars a pound. How many pounds of nuts are used?",
)
def count_and_value(rng: Random) -> Draw:
    (b, a), (x, y) = sorted(pick(rng, 2, 3, 10)), pick(rng, 2, 6, 30)
    steps = [f"Let x be the amount at {a} dollars and y the amount at {b}: x + y = {x + y} and {_equation(a, b, x, y)}"]
    return Draw(x, steps + _total_and_value(a, b, x, y), count=x + y, value=a * x + b * y, a=a, b=b)


@family(
    ["Percent problems", "Substitution method", "Mixtures with two unknowns"],
    "A chemist mixes a {a}% acid solution with a {b}% solution to get {total} liters of a {mean}% solution. "
    "How many liters of the stronger solution are used?",
    "A drink with {a}% juice and one with {b}% juice are mixed into {total} liters with {mean}% juice. "
    "How many liters of the stronger drink are needed?",
)
def mix_solutions(rng: Random) -> Draw:
    (b, a), (x, y) = sorted(10 * k for k in pick(rng, 2, 1, 7)), pick(rng, 2, 2, 18)
    mean, remainder = divmod(a * x + b * y, x + y)
    require(remainder == 0 and mean % 5 == 0)
    steps = [
        "Let x and y be the liters of the stronger and weaker liquids, and use the percents: "
        f"x + y = {x + y} and {a}x + {b}y = {mean} * {x + y}"
    ]
    return Draw(x, steps + _total_and_value(a, b, x, y), a=a, b=b, total=x + y, mean=mean)


@family(
    ["Percent problems", "Substitution method", "Mixtures with two unknowns"],
    "A saver splits {total} dollars between accounts paying {a}% and {b}% a year, and earns {interest} dollars in one "
    "year. How many dollars are in the account with the higher rate?",
    "A shop has two loans totaling {total} dollars, at {a}% and {b}% a year. "
    "One year's interest is {interest} dollars. How many dollars were borrowed at the higher rate?",
)
def split_investment(rng: Random) -> Draw:
    (b, a), (x, y) = sorted(pick(rng, 2, 2, 8)), (1000 * k for k in pick(rng, 2, 1, 7))
    interest = (a * x + b * y) // 100
    steps = [
        "Let x be the dollars at the higher rate and y the rest: "
        f"x + y = {x + y} and {decimal(a)}x + {decimal(b)}y = {interest}",
        f"Multiply the second equation by 100: {_equation(a, b, x, y)}",
    ]
    return Draw(x, steps + _total_and_value(a, b, x, y), total=x + y, a=a, b=b, interest=interest)


@family(
    ["Intersecting lines", "Two-variable inequalities", "Systems of inequalities"],
    "The region where {first} and {second} has one corner. Find that point.",
    "At what point do the boundary lines of the system {first} and {second} meet?",
)
def corner_of_region(rng: Random) -> Draw:
    m, b, n, c, x = _crossing_lines(rng)
    steps = [f"The corner lies on both boundary lines: {poly(m, b)} = {poly(n, c)}", *collect(m, b, n, c)]
    steps.append(f"Find the height there: {_height(m, b, x)}")
    return with_point(x, m * x + b, steps, first=f"y >= {poly(m, b)}", second=f"y <= {poly(n, c)}")


@family(
    ["Points in the plane", "Two-variable inequalities", "Systems of inequalities"],
    "What is the greatest integer y for which ({x}, y) satisfies both {first} and {second}?",
    "The point ({x}, y) solves the system {first} and {second}. Find the greatest integer that y can be.",
)
def highest_point_in_region(rng: Random) -> Draw:
    m, x, (b,), c = rng.randint(2, 4), rng.randint(1, 5), signed(rng, 1, 1, 5), rng.randint(8, 16)
    y = min(m * x + b - 1, c - x)
    steps = [
        f"Put x into the first inequality: y < {m}({x}) + {b} = {m * x + b}",
        f"Put x into the second inequality: y <= {c} - {x} = {c - x}",
        f"Take the greatest integer that meets both: y = {y}",
    ]
    return Draw(y, steps, x=x, first=f"y < {poly(m, b)}", second=f"x + y <= {c}")


@family(
    ["One-variable inequalities", "Two-variable inequalities", "Systems of inequalities"],
    "A class needs at least {count} plants and can spend at most {budget} dollars. "
    "Roses cost {a} dollars and daisies {b} dollars. What is the greatest number of roses it can buy?",
    "A coach must buy at least {count} balls for at most {budget} dollars. "
    "Match balls cost {a} dollars and practice balls {b} dollars. What is the greatest possible number of match balls?",
)
def most_under_two_limits(rng: Random) -> Draw:
    (b, a), (x, y) = sorted(pick(rng, 2, 3, 10)), pick(rng, 2, 3, 12)
    count, budget = x + y, a * x + b * y
    steps = [
        f"Let x count the costlier kind and y the cheaper: x + y >= {count} and {a}x + {b}y <= {budget}",
        f"Buy only as many of the cheaper kind as needed: {a}x + {b}({count} - x) <= {budget}",
        f"Simplify the left side: {poly(a - b, b * count)} <= {budget}",
        *isolate(a - b, b * count, budget, relation="<="),
    ]
    return Draw(x, steps, count=count, budget=budget, a=a, b=b)
