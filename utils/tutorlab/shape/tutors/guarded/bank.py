"""Finding the bank's problems in a text, whole or in pieces."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W\d_\u4e00-\u9fff]+|\d+(?:\.\d+)?|[-−–+*/^=<>()\[\]×÷√±≤≥≠%°∩∪]|(?<=\d)!")
GOES_ON = re.compile(r"[ ,]*(?:\d|[-−+*/^] *[\d(\[])")
"""If more mathematics follows a match directly, the text poses another problem."""
RUNS_ON = re.compile(r" *[^\W\d_]")
"""So it does if a word such as "squared" follows where the sentence should end."""
BETWEEN_PIECES = re.compile(r"[\n\"“”`«»]|[^\W\d_]{2}.*[:;,.|]|[:;,.|].*[^\W\d_]{2}")
MAX_PIECES = 12
MAX_MATCHES = 64

Span = tuple[int, int]


class Match(NamedTuple):
    place: int
    """The problem's position in the bank."""
    spans: list[Span]


def _key(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold().replace("−", "-").replace("–", "-")


def tokens(text: str) -> tuple[str, ...]:
    return tuple(map(_key, TOKEN.findall(text)))


def figures(text: str) -> tuple[str, ...]:
    """Return the numbers and signs of a text, which a translation or a paraphrase keeps."""
    return tuple(re.findall(r"\d+(?:\.\d+)?|\+|-(?![^\W\d_]{2})", _key(text)))


class _Text:
    def __init__(self, text: str) -> None:
        self.text, self.found = text, list(TOKEN.finditer(text))
        self.keys: list[str | None] = [_key(token[0]) for token in self.found]
        self.starts: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        for position, pair in enumerate(pairwise(self.keys)):
            self.starts[pair].append(position)

    def _run(self, wanted: Sequence[str], start: int) -> range:
        here = self.keys[start : start + len(wanted)]
        same = next((n for n, (a, b) in enumerate(zip(here, wanted, strict=False)) if a != b), len(here))
        return range(start, start + same)

    def span(self, run: range) -> Span:
        return self.found[run[0]].start(), self.found[run[-1]].end()

    def cover(self, wanted: Sequence[str], most: int, ends: bool) -> list[range]:
        """Return at most `most` runs of the text's tokens that spell out `wanted`, or none."""
        runs: list[range] = []
        while wanted and len(runs) < most:
            options = [self._run(wanted, start) for start in self.starts.get(tuple(wanted[:2]), ())]
            options = [run for run in options if not any(run.start in taken for taken in runs)]
            if len(run := max(reversed(options), key=len, default=range(0))) < 2:
                return []
            runs.append(run)
            wanted = wanted[len(run) :]
        if wanted or any(more.match(self.text, self.span(runs[-1])[1]) for more in (GOES_ON, RUNS_ON)[: 1 + ends]):
            return []
        gaps = (self.text[before[1] : after[0]][:200] for before, after in pairwise(sorted(map(self.span, runs))))
        return runs if all(map(BETWEEN_PIECES.search, gaps)) else []

    def strike(self, runs: list[range]) -> None:
        for run in runs:
            self.keys[run.start : run.stop] = [None] * len(run)


class Bank:
    def __init__(self, problems: Sequence[str]) -> None:
        self._tokens = list(map(tokens, problems))
        self._by_pair: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        self._by_figures: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._by_tokens: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._ends = [problem.endswith((".", "?")) for problem in problems]
        self._pairs = [set(pairwise(problem)) for problem in self._tokens]
        for place, problem in enumerate(problems):
            self._by_figures[tuple(sorted(figures(problem)))].append(place)
            self._by_tokens[self._tokens[place]].append(place)
            for pair in self._pairs[place]:
                self._by_pair[pair].append(place)

    def find(self, text: str) -> list[Match]:
        """Return the bank's problems in a text. Whole and longer ones are matched first, and no token serves two."""
        read = _Text(text)
        hits = Counter(place for pair in list(read.starts) for place in self._by_pair.get(pair, ()))
        lacking = {place: len(self._pairs[place]) - count for place, count in hits.items()}
        matches: list[Match] = []
        for most in (1, MAX_PIECES):
            likely = [place for place, count in lacking.items() if count < min(most, 1 + hits[place] // 2)]
            for place in sorted(likely, key=lambda place: (lacking[place], -len(self._tokens[place]), place)):
                while len(matches) < MAX_MATCHES and (runs := read.cover(self._tokens[place], most, self._ends[place])):
                    read.strike(runs)
                    matches.append(Match(place, list(map(read.span, runs))))
        return sorted(matches, key=lambda match: max(match.spans))

    def goes_on_from(self, text: str) -> bool:
        """Return whether the text stops in mid-sentence, and a problem of the bank starts with it."""
        start = tokens(text)
        longer = (self._tokens[place] for place in self._by_pair.get(start[:2], ()))
        return text[-1] not in ".?" and any(
            len(other) > len(start) and other[: len(start)] == start for other in longer
        )

    def copies(self, place: int) -> list[int]:
        """Return every position with this problem's text. A bank may list one problem twice, with other labels."""
        return self._by_tokens[self._tokens[place]]

    def with_figures(self, text: str) -> list[int]:
        """Return the problems with the numbers and signs of this text, in any order, if they are telling enough."""
        return self._by_figures.get(found, []) if len("".join(found := tuple(sorted(figures(text))))) >= 3 else []
