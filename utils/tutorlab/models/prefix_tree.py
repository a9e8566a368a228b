"""The keys and values of token sequences, stored once for all the sequences that share them (a radix tree)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from os.path import commonprefix

from torch import Tensor


@dataclass(eq=False)
class Segment:
    """A run of tokens that follows its parent's."""

    tokens: list[int]
    store: Tensor
    children: dict[int, "Segment"] = field(default_factory=dict)
    """By their first token."""
    last_used: int = 0


class PrefixTree:
    def __init__(self) -> None:
        self.roots: dict[int, Segment] = {}
        self._clock = count(1)

    def find(self, tokens: list[int]) -> list[Segment]:
        """Return the segments that hold the longest stored start of these tokens. The last may be split to fit."""
        path, children, start, now = [], self.roots, 0, next(self._clock)
        while start < len(tokens) and (segment := children.get(tokens[start])):
            same = len(commonprefix([segment.tokens, tokens[start : start + len(segment.tokens)]]))
            if same < len(segment.tokens):
                head = Segment(segment.tokens[:same], segment.store[..., :same, :], {segment.tokens[same]: segment})
                segment.tokens, segment.store = segment.tokens[same:], segment.store[..., same:, :]
                segment = children[tokens[start]] = head
            segment.last_used = now
            path.append(segment)
            children, start = segment.children, start + same
        return path

    def extend(self, path: Sequence[Segment], tokens: list[int], store: Tensor) -> None:
        """Add the tokens that `find` did not have, after the path that it returned."""
        (path[-1].children if path else self.roots)[tokens[0]] = Segment(tokens, store, last_used=next(self._clock))

    def _segments(self) -> Iterator[tuple[dict[int, Segment], Segment]]:
        """Yield each segment with the mapping that holds it, parents first."""
        stack = [self.roots]
        while stack:
            siblings = stack.pop()
            for segment in siblings.values():
                yield siblings, segment
                stack.append(segment.children)

    def shrink(self, most_bytes: int) -> None:
        """Forget the segments that were used longest ago. A row that still reads one keeps it alive."""
        segments = list(self._segments())
        newest: dict[Segment, int] = {}
        for _, segment in reversed(segments):
            newest[segment] = max([segment.last_used, *(newest[child] for child in segment.children.values())])
        # The parts of a split segment share one allocation, which is freed only with the last of them.
        allocations, size = set[int](), 0
        for siblings, segment in sorted(segments, key=lambda entry: -newest[entry[1]]):
            storage = segment.store.untyped_storage()
            size += 0 if storage.data_ptr() in allocations else storage.nbytes()
            allocations.add(storage.data_ptr())
            if size > most_bytes:
                del siblings[segment.tokens[0]]
