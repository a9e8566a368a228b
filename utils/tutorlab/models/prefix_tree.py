"""Which tokens of a batch are shared, and which rows are decoded together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix

MIN_SHARED = 12
"""A shorter run of shared tokens costs more as a piece of attention at each step than it saves once."""


@dataclass(frozen=True, eq=False)
class Prefix:
    """Tokens `start` to `end` of the prompts that share them."""

    start: int
    end: int


@dataclass(frozen=True)
class Plan:
    index: int
    """The prompt's place in the batch."""
    prefixes: tuple[Prefix, ...]
    """Outermost first."""

    @property
    def shared(self) -> int:
        return self.prefixes[-1].end if self.prefixes else 0


def plan_prompts(prompts: Sequence[list[int]]) -> list[Plan]:
    """Prompts with their nested prefixes. Those that share one are adjacent, and otherwise short ones lead.

    A prompt's last token is never shared: each row needs the logits that follow it.
    """
    plans: list[Plan] = []
    stack: list[tuple[list[int], tuple[Prefix, ...]]] = [(sorted(range(len(prompts)), key=prompts.__getitem__), ())]
    while stack:
        members, prefixes = stack.pop()
        if len(members) <= 1:
            plans += [Plan(index, prefixes) for index in members]
            continue
        start = prefixes[-1].end if prefixes else 0
        # Members are in sorted order, so what the first and last share, all share.
        common = len(commonprefix([prompts[members[0]], prompts[members[-1]]]))
        end = min(common, min(len(prompts[index]) for index in members) - 1)
        if end - start >= MIN_SHARED:
            prefixes += (Prefix(start, end),)
        going_on = [index for index in members if len(prompts[index]) > end + 1]
        plans += [Plan(index, prefixes) for index in members if len(prompts[index]) == end + 1]
        branches = groupby(((prompts[index][end], index) for index in going_on), itemgetter(0))
        stack += [([index for _, index in branch], prefixes) for _, branch in branches]

    longest: dict[Prefix, tuple[int, int]] = {}
    for plan in plans:
        for prefix in plan.prefixes:
            size = (len(prompts[plan.index]) - plan.shared, plan.index)
            longest[prefix] = max(longest.get(prefix, size), size)
    return sorted(
        plans,
        key=lambda plan: [
            *(longest[prefix] for prefix in plan.prefixes),
            (len(prompts[plan.index]) - plan.shared, plan.index),
        ],
    )


def waves(plans: Sequence[Plan], lengths: Sequence[int], max_rows: int, max_tokens: int) -> Iterator[list[Plan]]:
    """Runs of plans whose keys and values fit in `max_tokens`. `lengths` are prompt plus reply, by index."""
    # Equal waves: a last wave of a few rows would pay for every decoding step again.
    max_rows = -(-len(plans) // max(1, -(-len(plans) // max_rows)))
    wave: list[Plan] = []
    seen: set[Prefix] = set()
    shared = width = 0
    for plan in plans:
        unshared = lengths[plan.index] - plan.shared
        added = sum(prefix.end - prefix.start for prefix in plan.prefixes if prefix not in seen)
        if wave and (len(wave) == max_rows or shared + added + (len(wave) + 1) * max(width, unshared) > max_tokens):
            yield wave
            wave, seen, shared, width, added = [], set(), 0, 0, plan.shared
        wave.append(plan)
        seen.update(plan.prefixes)
        shared, width = shared + added, max(width, unshared)
    if wave:
        yield wave
