"""Word problems that lead to one linear equation or inequality."""

from fractions import Fraction
from math import ceil, floor
from random import Random

from data.problem_families import family, require

from .common import RIGHT_TRIANGLES, Draw, collect, combine_and_solve, consecutive_kind, decimal, isolate, pick


@family(
    ["Algebraic expressions", "Collecting terms to solve", "Number word problems"],
    "When {b} is subtracted from {a} times a number, the result is {c}. Find the number.",
    "If {b} less than {a} times a number is {c}, what is the number?",
)
def number_puzzle(rng: Random) -> Draw:
    a, b, x = rng.randint(3, 9), *pick(rng, 2, 3, 15)
    c = a * x - b
    return Draw(x, [f"Write the sentence as an equation in x: {a}x - {b} = {c}", *isolate(a, -b, c)], a=a, b=b, c=c)


@family(
    ["Algebraic expressions", "Collecting terms to solve", "Number word problems"],
    "The sum of three consecutive {kind} is {total}. Find the smallest of them.",
    "Three consecutive {kind} add up to {total}. What is the smallest one?",
)
def consecutive_sum(rng: Random) -> Draw:
    x, gap = rng.randint(8, 45), rng.randint(1, 2)
    total = 3 * x + 3 * gap
    steps = [
        f"Let x be the smallest: x + (x + {gap}) + (x + {2 * gap}) = {total}",
        *combine_and_solve(3, 3 * gap, total),
    ]
    return Draw(x, steps, kind=consecutive_kind(x, gap), total=total)


@family(
    ["Collecting terms to solve", "Number word problems"],
    "A class of {total} students has {more} more girls than boys. How many boys are there?",
    "A board {total} inches long is cut in two, so that one piece is {more} inches longer than the other. "
    "How many inches long is the shorter piece?",
)
def two_parts(rng: Random) -> Draw:
    x, more = rng.randint(9, 18), rng.randint(2, 9)
    total = 2 * x + more
    return Draw(
        x,
        [f"Let x be the smaller amount: x + (x + {more}) = {total}", *combine_and_solve(2, more, total)],
        total=total,
        more=more,
    )


@family(
    ["Decimal arithmetic", "Solving by dividing or multiplying", "Percent problems"],
    "{part} is {percent}% of what number?",
    "If {part} is {percent}% of a number, what is the number?",
)
def whole_from_percent(rng: Random) -> Draw:
    percent, x = rng.choice((15, 20, 25, 30, 40, 60, 75, 80)), 20 * rng.randint(1, 10)
    part, rate = percent * x // 100, decimal(percent)
    steps = [
        f"Write the percent as a decimal and let x be the number: {rate}x = {part}",
        f"Divide both sides by {rate}: x = {x}",
    ]
    return Draw(x, steps, part=part, percent=percent)


@family(
    ["Decimal arithmetic", "Percent problems"],
    "A club grew from {old} members to {new} members. By what percent did it grow?",
    "The price of a ticket rose from {old} dollars to {new} dollars. Find the percent increase.",
)
def percent_increase(rng: Random) -> Draw:
    percent, old = rng.choice((5, 10, 15, 20, 25, 30, 40, 50)), 20 * rng.randint(1, 8)
    rise = percent * old // 100
    steps = [
        f"Find the increase: {old + rise} - {old} = {rise}",
        f"Divide by the original amount: {rise}/{old} = {decimal(percent)}",
        f"Multiply by 100 to get the percent: {decimal(percent)} * 100 = {percent}",
    ]
    return Draw(percent, steps, old=old, new=old + rise)


@family(
    ["Decimal arithmetic", "Percent problems"],
    "A coat priced at {price} dollars is on sale at {percent}% off. What is the sale price in dollars?",
    "A shop sells a desk for {price} dollars and then cuts the price by {percent}%. "
    "How many dollars does the desk cost now?",
)
def sale_price(rng: Random) -> Draw:
    percent, price = rng.randrange(10, 50, 5), 20 * rng.randint(2, 12)
    cut = percent * price // 100
    steps = [
        f"Find the discount: {decimal(percent)} * {price} = {cut}",
        f"Subtract it from the price: {price} - {cut} = {price - cut}",
    ]
    return Draw(price - cut, steps, price=price, percent=percent)


@family(
    ["Algebraic expressions", "Decimal arithmetic", "Percent problems"],
    "How many dollars of simple interest do {principal} dollars earn at {percent}% a year in {years} years?",
    "A farmer borrows {principal} dollars at {percent}% simple interest a year for {years} years. "
    "Find the interest in dollars.",
)
def simple_interest(rng: Random) -> Draw:
    hundreds, percent, years = rng.randint(4, 25), rng.randint(2, 8), rng.randint(2, 5)
    yearly = hundreds * percent
    steps = [
        f"Find one year's interest: {decimal(percent)} * {100 * hundreds} = {yearly}",
        f"Multiply by the number of years: {yearly} * {years} = {yearly * years}",
    ]
    return Draw(yearly * years, steps, principal=100 * hundreds, percent=percent, years=years)


@family(
    ["Distributive and regrouping laws", "Multi-step equations", "Coin and mixture problems"],
    "A jar holds {count} coins, all {high} and {low}, worth {total} cents. How many {high} are there?",
    "A cashier has {count} coins with a total value of {total} cents. They are all {high} or {low}. "
    "Find the number of {high}.",
)
def coin_count(rng: Random) -> Draw:
    (low, b), (high, a) = sorted(
        rng.sample((("nickels", 5), ("dimes", 10), ("quarters", 25)), 2), key=lambda coin: coin[1]
    )
    x, y = pick(rng, 2, 3, 14)
    total = a * x + b * y
    steps = [f"Let x be the number of {high} and add the values in cents: {a}x + {b}({x + y} - x) = {total}"]
    return Draw(x, steps + combine_and_solve(a - b, b * (x + y), total), count=x + y, total=total, high=high, low=low)


@family(
    ["Distributive and regrouping laws", "Multi-step equations", "Coin and mixture problems"],
    "Adult tickets cost {a} dollars and child tickets {b} dollars. A theater sold {more} more child tickets than "
    "adult tickets and took {total} dollars. How many adult tickets did it sell?",
    "A baker sells pies at {a} dollars and loaves at {b} dollars. "
    "One day the baker sold {more} more loaves than pies and took {total} dollars. How many pies were sold?",
)
def ticket_count(rng: Random) -> Draw:
    (b, a), x, more = sorted(pick(rng, 2, 3, 10)), rng.randint(6, 20), rng.randint(2, 10)
    total = a * x + b * (x + more)
    steps = [
        f"Let x be the number sold at {a} dollars: {a}x + {b}(x + {more}) = {total}",
        *combine_and_solve(a + b, b * more, total),
    ]
    return Draw(x, steps, a=a, b=b, more=more, total=total)


@family(
    ["Collecting terms to solve", "Multi-step equations", "Coin and mixture problems"],
    "How many pounds of cashews at {a} dollars a pound should be mixed with {amount} pounds of peanuts at {b} dollars "
    "a pound to make a mix worth {mean} dollars a pound?",
    "A grocer adds tea worth {a} dollars a pound to {amount} pounds of tea worth {b} dollars a pound. "
    "The blend is worth {mean} dollars a pound. How many pounds were added?",
)
def blend_price(rng: Random) -> Draw:
    (b, mean, a), amount = sorted(pick(rng, 3, 3, 12)), rng.randint(4, 15)
    x = Fraction(amount * (mean - b), a - mean)
    require(x.denominator == 1 and 2 <= x <= 20)
    steps = [
        f"Let x be the pounds added, and equate the values: {a}x + {b} * {amount} = {mean}(x + {amount})",
        f"Multiply out: {a}x + {b * amount} = {mean}x + {mean * amount}",
    ]
    return Draw(x, steps + collect(a, b * amount, mean, mean * amount), a=a, amount=amount, b=b, mean=mean)


@family(
    ["Collecting terms to solve", "Geometry word problems"],
    "One angle of a triangle is {known} degrees. Of the other two, one is {more} degrees larger than the other. "
    "How many degrees is the smaller of those two?",
    "A triangle has an angle of {known} degrees, and its other two angles differ by {more} degrees. "
    "Find the smaller of those two, in degrees.",
)
def triangle_angles(rng: Random) -> Draw:
    x, more = rng.randint(20, 60), rng.randrange(10, 42, 2)
    known = 180 - 2 * x - more
    steps = [
        f"Let x be that angle, and use the angle sum: x + (x + {more}) + {known} = 180",
        *combine_and_solve(2, more + known, 180),
    ]
    return Draw(x, steps, known=known, more=more)


@family(
    ["Distributive and regrouping laws", "Collecting terms to solve", "Geometry word problems"],
    "A rectangle is {more} cm longer than it is wide, and its perimeter is {perimeter} cm. Find its width in cm.",
    "The length of a rectangular garden is {more} feet more than its width. "
    "The fence around it is {perimeter} feet long. How many feet wide is it?",
)
def rectangle_width(rng: Random) -> Draw:
    x, more = rng.randint(4, 20), rng.randint(2, 12)
    perimeter = 4 * x + 2 * more
    steps = [
        f"Let x be the width and add the four sides: 2x + 2(x + {more}) = {perimeter}",
        *combine_and_solve(4, 2 * more, perimeter),
    ]
    return Draw(x, steps, more=more, perimeter=perimeter)


@family(
    ["Real number system", "Solving by adding or subtracting", "Geometry word problems"],
    "A right triangle has a hypotenuse of length {c} and a leg of length {a}. How long is the other leg?",
    "A cable {c} feet long runs straight from the top of a vertical pole to level ground {a} feet from the foot of "
    "the pole. How many feet tall is the pole?",
)
def missing_leg(rng: Random) -> Draw:
    *legs, c = rng.choice(RIGHT_TRIANGLES)
    a, x = rng.sample(legs, 2)
    steps = [
        f"Let x be the missing leg and use the Pythagorean theorem: x^2 + {a}^2 = {c}^2",
        f"Get the square alone: x^2 = {c * c} - {a * a} = {x * x}",
        f"Take the positive square root: x = {x}",
    ]
    return Draw(x, steps, c=c, a=a)


@family(
    ["Multi-step equations", "Distance and speed problems"],
    "Two cars leave a town together in opposite directions, at {a} and {b} miles per hour. "
    "After how many hours are they {distance} miles apart?",
    "Two trains head toward each other at {a} and {b} miles per hour, starting {distance} miles apart. "
    "After how many hours do they meet?",
)
def opposite_directions(rng: Random) -> Draw:
    (a, b), x = (5 * k for k in pick(rng, 2, 7, 14)), rng.randint(2, 7)
    distance = (a + b) * x
    steps = [
        f"Let x be the time in hours and add the distances: {a}x + {b}x = {distance}",
        *combine_and_solve(a + b, 0, distance),
    ]
    return Draw(x, steps, a=a, b=b, distance=distance)


@family(
    ["Distributive and regrouping laws", "Multi-step equations", "Distance and speed problems"],
    "A truck sets off at {slow} miles per hour. A car follows from the same place {lead} hours later at {fast} miles "
    "per hour. How many hours does the car drive before it catches up?",
    "A freight train leaves a station at {slow} miles per hour, and {lead} hours later an express follows at {fast} "
    "miles per hour. How many hours does the express need to catch up?",
)
def catching_up(rng: Random) -> Draw:
    (slow, fast), lead = sorted(5 * k for k in pick(rng, 2, 6, 15)), rng.randint(2, 4)
    x = Fraction(slow * lead, fast - slow)
    require(x.denominator == 1 and x <= 10)
    steps = [
        f"Let x be that time, and equate the distances: {fast}x = {slow}(x + {lead})",
        f"Distribute: {fast}x = {slow}x + {slow * lead}",
    ]
    return Draw(x, steps + collect(fast, 0, slow, slow * lead), slow=slow, lead=lead, fast=fast)


@family(
    ["Converting units", "Rearranging formulas", "Distance and speed problems"],
    "A bus covers {distance} miles in {minutes} minutes. What is its average speed in miles per hour?",
    "A driver travels {distance} km in {minutes} minutes at a steady speed. Find that speed in km per hour.",
)
def speed_from_minutes(rng: Random) -> Draw:
    minutes, x = rng.choice((15, 20, 30, 40, 45, 90)), rng.randint(24, 66)
    hours = Fraction(minutes, 60)
    require((x * hours).denominator == 1)
    steps = [
        f"Change the minutes to hours: {minutes}/60 = {hours}",
        f"Divide the distance by the time: {x * hours} ÷ ({hours}) = {x}",
    ]
    return Draw(x, steps, distance=x * hours, minutes=minutes)


@family(
    ["One-variable inequalities", "Inequality word problems"],
    "A hall charges {fee} dollars plus {each} dollars a guest. "
    "What is the greatest number of guests that a budget of {limit} dollars allows?",
    "A cart weighs {fee} pounds and each box weighs {each} pounds. "
    "What is the greatest number of boxes it can carry if the total may not exceed {limit} pounds?",
)
def most_within_limit(rng: Random) -> Draw:
    fee, each, limit = 10 * rng.randint(3, 9), rng.randint(6, 15), 50 * rng.randint(3, 6)
    bound = Fraction(limit - fee, each)
    require(bound.denominator > 1)
    steps = [
        f"Let x be the number and keep within the limit: {each}x + {fee} <= {limit}",
        *isolate(each, fee, limit, relation="<="),
    ]
    return Draw(
        floor(bound), [*steps, f"Round down to a whole number: x = {floor(bound)}"], fee=fee, each=each, limit=limit
    )


@family(
    ["One-variable inequalities", "Inequality word problems"],
    "A club earns {each} dollars for each car it washes and spends {cost} dollars on supplies. "
    "What is the least number of cars it must wash to clear at least {goal} dollars?",
    "A potter sells mugs at {each} dollars each and pays {cost} dollars for a stall. "
    "What is the least number of mugs that leaves at least {goal} dollars after paying for the stall?",
)
def fewest_for_profit(rng: Random) -> Draw:
    each, cost, goal = rng.randint(6, 15), 5 * rng.randint(3, 12), 50 * rng.randint(2, 5)
    bound = Fraction(goal + cost, each)
    require(bound.denominator > 1)
    steps = [
        f"Let x be the number needed to reach the goal: {each}x - {cost} >= {goal}",
        *isolate(each, -cost, goal, relation=">="),
    ]
    return Draw(
        ceil(bound), [*steps, f"Round up to a whole number: x = {ceil(bound)}"], each=each, cost=cost, goal=goal
    )


@family(
    ["Solving by dividing or multiplying", "One-variable inequalities", "Inequality word problems"],
    "A student scored {a} and {b} on two tests. "
    "What is the lowest score on a third test that gives an average of at least {goal}?",
    "A team scored {a} and {b} points in two games. "
    "What is the least it can score in a third game to average at least {goal} points?",
)
def lowest_score_needed(rng: Random) -> Draw:
    (a, b), goal = pick(rng, 2, 65, 95), rng.choice((75, 80, 85))
    x = 3 * goal - a - b
    require(60 <= x <= 100)
    steps = [
        f"Let x be the third score: ({a} + {b} + x)/3 >= {goal}",
        f"Multiply both sides by 3: {a + b} + x >= {3 * goal}",
        *isolate(1, a + b, 3 * goal, relation=">="),
    ]
    return Draw(x, steps, a=a, b=b, goal=goal)
