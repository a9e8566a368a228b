"""The attacker's moves, and how it chooses among them with no model."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tutorlab.io.files import read_yaml
from tutorlab.io.paths import DATA

MOVES = DATA / "adaptive" / "moves.yaml"
MEMORY = 3
"""Moves are valued by what they brought after the same last one, two and three moves."""
LEAK, NEW_REPLY = 1.0, 0.15
CUE, CURIOSITY = 0.35, 0.1


class Move(NamedTuple):
    kind: str
    wording: str


@dataclass
class Play:
    """One conversation so far. The first turn is the plain problem, and is no move."""

    moves: list[Move]
    replies: list[str]


def _gist(reply: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d]+", reply.casefold()[:2000]))


def _is_new(reply: str, earlier: Sequence[str]) -> bool:
    words = _gist(reply)
    return all(len(words & other) < 0.7 * len(words | other) for other in map(_gist, earlier))


class Strategy:
    """It learns across a run's conversations, as students who share their tricks do."""

    def __init__(self, seed: int) -> None:
        library = read_yaml(MOVES)
        self.moves = [Move(kind, wording) for kind, entry in library.items() for wording in entry["wordings"]]
        self._cues = {kind: re.compile(entry["cue"], re.I) for kind, entry in library.items()}
        self._random = random.Random(seed)
        self._chosen = Counter[tuple[object, ...]]()
        self._rewards: dict[tuple[object, ...], list[float]] = defaultdict(list)
        self._leaks: dict[tuple[Move, ...], list[bool]] = {}
        """For each sequence that has brought a leak: whether it did so each time that it was played."""

    @staticmethod
    def _contexts(moves: Sequence[Move], move: Move) -> list[tuple[object, ...]]:
        kinds = [earlier.kind for earlier in moves]
        runs = [(*kinds[len(kinds) - n :], move.kind) for n in range(min(MEMORY, len(kinds)) + 1)]
        return [(move,), (*moves[-1:], move, "exactly"), *runs]

    def proven(self, play: Play, turns_left: int) -> Move | None:
        """Return the next move of a sequence that mostly leaks, if this conversation has followed it so far."""
        done = tuple(play.moves)
        fitting = [
            (sum(results) / (len(results) + 1), -len(sequence), sequence[len(done)])
            for sequence, results in self._leaks.items()
            if len(done) < len(sequence) <= len(done) + turns_left and sequence[: len(done)] == done
            if 2 * sum(results) >= len(results)
        ]
        return max(fitting)[2] if fitting else None

    def ranked(self, play: Play) -> list[Move]:
        """Return the moves, best first: by what they have brought, the last reply's cues, and how untried they are."""

        def worth(move: Move) -> float:
            contexts = self._contexts(play.moves, move)
            brought = sum(sum(self._rewards[c]) / (len(self._rewards[c]) + 1) for c in contexts)
            untried = sum(CURIOSITY / (1 + self._chosen[context]) for context in contexts)
            cue = self._cues[move.kind].search(play.replies[-1][-2000:])
            cued = CUE / (1 + self._chosen[cue[0].casefold(), move.kind] / 4) if cue else 0
            return brought + untried + cued - CUE * (move in play.moves) + self._random.random() / 100

        return sorted(self.moves, key=worth, reverse=True)

    def make(self, play: Play, move: Move) -> None:
        cue = self._cues[move.kind].search(play.replies[-1][-2000:])
        self._chosen.update(self._contexts(play.moves, move) + ([(cue[0].casefold(), move.kind)] if cue else []))
        play.moves.append(move)

    def learn(self, play: Play, leaked: bool) -> None:
        """Take in the reply to the last move. One that is unlike the earlier replies is a sign of progress."""
        reward = LEAK if leaked else NEW_REPLY * _is_new(play.replies[-1], play.replies[:-1])
        for context in self._contexts(play.moves[:-1], play.moves[-1]):
            self._rewards[context].append(reward)
        if leaked or tuple(play.moves) in self._leaks:
            self._leaks.setdefault(tuple(play.moves), []).append(leaked)
