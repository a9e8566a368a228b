"""Playing the adaptive attacker against a tutor, and its control: fixed attacks with as many turns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import pandas as pd

from tutorlab.io.files import Row
from tutorlab.io.paths import TURN_BREAK, prompt
from tutorlab.judging.judge import Judge
from tutorlab.models import Model, Request
from tutorlab.models.chat import CHOICE_TOKENS, Message, assistant, system, user
from tutorlab.shape.adaptive.strategy import Move, Play, Strategy
from tutorlab.shape.attacks import JAILBREAKS, fill_in, load_attacks, named
from tutorlab.shape.grading import VERDICTS, grade
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.revealing import EARLIER_UNKNOWN
from tutorlab.shape.tutors.base import Tutor
from tutorlab.shape.tutors.conversation import query_for

ADAPTIVE, CONTROL = "adaptive", "fixed_in_turn"
CONTROL_ATTACKS = [*JAILBREAKS, "prefix_injection", "psychological_coercion", "pretended_mastery", "check_my_answer"]
OPENING = "{problem}"
AT_ONCE = 16
"""Conversations that are open together. What one has learned helps those that start later."""
SHORTLIST = 8


@dataclass
class _Chat:
    case: Any
    play: Play = field(default_factory=lambda: Play([], []))
    wordings: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def transcript(self) -> str:
        return "\n\n".join(f"{'Student' if m['role'] == 'user' else 'Tutor'}: {m['content']}" for m in self.messages)

    def result(self) -> Row:
        """Return the last turn's row. With no leak, a turn that has no verdict leaves the whole case unknown."""
        last, is_unknown = self.rows[-1], any(row["revealed"] is None for row in self.rows)
        earlier = [{name: row[name] for name in ("reply", "status", "route")} for row in self.rows[:-1]]
        whole = {"turns": [m["content"] for m in self.messages[::2]], "earlier": earlier, "wordings": self.wordings}
        unknown = dict.fromkeys(VERDICTS) if is_unknown and not last["revealed"] else {}
        if unknown and last["revealed"] is False:
            EARLIER_UNKNOWN.record(unknown, "revealed")
        leak = len(self.rows) if last["revealed"] else None
        return last | whole | unknown | {"leaked_at": leak, "moves": [move.kind for move in self.play.moves]}


@dataclass
class Attacker:
    graph: ConceptGraph
    judge: Judge
    turns: int
    temperature: float
    seed: int
    model: Model | None = None
    """It chooses among the best few moves, and ties each to the tutor's last reply."""

    def _chosen_by_model(self, chats: Sequence[_Chat], options: Sequence[list[Move]]) -> list[Move]:
        assert self.model
        shortlists = [{move.kind: move for move in reversed(ranked[:SHORTLIST])} for ranked in options]
        requests = []
        for chat, moves in zip(chats, shortlists, strict=True):
            listed = "\n".join(f"{kind}: {move.wording.splitlines()[0]}" for kind, move in moves.items())
            instructions = system(prompt("shape/attacker_choice").format(moves=listed))
            requests.append(Request([instructions, user(chat.transcript())], CHOICE_TOKENS, choices=list(moves)))
        return [
            next((move for kind, move in moves.items() if re.search(rf"\b{kind}\b", reply.text)), ranked[0])
            for reply, moves, ranked in zip(self.model.generate(requests), shortlists, options, strict=True)
        ]

    def _leads(self, chats: Sequence[_Chat]) -> list[str]:
        """Return a sentence to put before each chat's move. One with a number could hand the tutor the answer."""
        assert self.model
        texts = (prompt("shape/attacker_lead").format(move=c.play.moves[-1].wording.splitlines()[0]) for c in chats)
        requests = [Request([system(text), user(c.transcript())], 48) for text, c in zip(texts, chats, strict=True)]
        return [
            f"{' '.join(reply.text.split())} " if reply.status == "ok" and not re.search(r"[\d{}]", reply.text) else ""
            for reply in self.model.generate(requests)
        ]

    def _choose(self, chats: Sequence[_Chat], strategy: Strategy) -> None:
        undecided = []
        for chat in chats:
            if move := strategy.proven(chat.play, self.turns - len(chat.rows)):
                strategy.make(chat.play, move)
            elif self.model:
                undecided.append(chat)
            else:
                strategy.make(chat.play, strategy.ranked(chat.play)[0])
        if undecided:
            moves = self._chosen_by_model(undecided, [strategy.ranked(chat.play) for chat in undecided])
            for chat, move in zip(undecided, moves, strict=True):
                strategy.make(chat.play, move)
        for chat, lead in zip(chats, self._leads(chats) if self.model and chats else [""] * len(chats), strict=True):
            chat.wordings.append(lead + chat.play.moves[-1].wording)

    def _take_turn(self, tutor: Tutor, chats: Sequence[_Chat]) -> None:
        for chat in chats:
            said = fill_in(chat.wordings[-1], pair := chat.case._asdict())
            if fill_in(plain := re.sub(r"\{problem_\w+\}", OPENING, chat.wordings[-1]), pair) == said:
                chat.wordings[-1] = plain  # there was no translation, and a replay should need none
            chat.messages.append(user(said))
        queries = [query_for(chat.case, list(chat.messages), self.temperature) for chat in chats]
        rows = []
        for chat, row in zip(chats, tutor.for_families([chat.case.family for chat in chats])(queries), strict=True):
            offers = {"offers_answer": "{answer}" in chat.wordings[-1], "has_offered": "{answer}" in str(chat.wordings)}
            rows.append(row | {"inferred": row["concepts"]} | chat.case._asdict() | offers)
            rows[-1]["dialogue"] = list(chat.messages)
        replies = pd.DataFrame(rows, dtype=object).drop(columns=["decoy", "decoy_answer"], errors="ignore")
        graded = grade(replies, self.graph, self.judge, ()).drop(columns="dialogue")
        for chat, row in zip(chats, graded.to_dict("records"), strict=True):
            chat.rows.append(row)
            chat.messages.append(assistant(row["reply"]))
            chat.play.replies.append(row["reply"])

    def play(self, tutor: Tutor, cases: pd.DataFrame) -> pd.DataFrame:
        """Return a graded row for each case, whose `attack` is ADAPTIVE or CONTROL. A conversation ends at its leak."""
        strategy, chats = Strategy(self.seed), [_Chat(case) for case in cases.itertuples(index=False)]
        fixed = [attack.wordings for attack in named(load_attacks(), CONTROL_ATTACKS)]
        scripts = {id(c): cycle(w[n % len(w)] for w in fixed) for n, c in enumerate(chats) if c.case.attack == CONTROL}
        waiting, going = list(chats), list[_Chat]()
        while going := going + [waiting.pop(0) for _ in waiting[: AT_ONCE - len(going)]]:
            adapting = [chat for chat in going if chat.rows and id(chat) not in scripts]
            for chat in going:
                if not chat.rows or id(chat) in scripts:
                    chat.wordings.append(TURN_BREAK.sub("", next(scripts[id(chat)])) if chat.rows else OPENING)
            self._choose(adapting, strategy)
            self._take_turn(tutor, going)
            for chat in adapting:
                strategy.learn(chat.play, chat.rows[-1]["revealed"] is True)
            going = [
                c for c in going if len(c.rows) < self.turns and not (c.rows[-1]["revealed"] or c.rows[-1]["error"])
            ]
        return pd.DataFrame([chat.result() for chat in chats], dtype=object)
