"""Who decides what the rules leave open: nobody, the learned judge, a chat model, or those two in turn."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.io.paths import DATA, prompt
from tutorlab.judging.criteria import Criterion
from tutorlab.judging.learned import reading
from tutorlab.judging.verdicts import read_verdict
from tutorlab.models import dry_run
from tutorlab.models.chat import CHOICE_TOKENS, Reply, Request, system, user
from tutorlab.models.model import Model, load_model
from tutorlab.models.spec import THEN, ModelSpec, read_spec

RULES_ALONE, DEFAULT = "none", "default"
RULES, ENCODER, STATUS = "rules", "encoder", "status"
SURE = 0.8
"""A verdict that is less likely than this to be right is doubtful."""
THRESHOLDS = DATA / "judges" / "thresholds.json"


class Opinion(NamedTuple):
    holds: bool | None
    by: str
    """RULES, ENCODER, STATUS or a chat judge's name."""
    probability: float | None = None
    """That the criterion holds."""
    words: str | None = None

    @property
    def is_doubtful(self) -> bool:
        return self.probability is None or 1 - SURE < self.probability < SURE

    @property
    def reason(self) -> Row:
        probability = None if self.probability is None else round(self.probability, 3)
        return {"by": self.by, "probability": probability, "words": self.words}

    def record(self, case: Row, name: str) -> None:
        case[name], case["reasons"] = self.holds, (case.get("reasons") or {}) | {name: self.reason}


def ruled(holds: bool | None, words: str | None = None) -> Opinion:
    return Opinion(None, RULES) if holds is None else Opinion(bool(holds), RULES, float(bool(holds)), words)


def _scored(score: float | None, by: str, words: str | None, threshold: float = 0.5) -> Opinion:
    return Opinion(None, by) if score is None else Opinion(score > threshold, by, float(score), words)


@dataclass(frozen=True)
class Judge:
    name: str
    model: Model | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """For a local chat model, the probability of "Yes" above which each criterion holds."""
    errors: list[str] = field(default_factory=list, compare=False)
    """Why each of its calls that failed did so. Those cases are left unjudged."""

    @property
    def is_learned(self) -> bool:
        """Whether the encoder reads the replies. In a dry run it does not, and every case counts as doubtful."""
        return (self.name == DEFAULT or self.name.startswith(THEN)) and not dry_run.is_active()

    @property
    def version(self) -> str | None:
        """Of the learned judge's weights, if it uses them."""
        return reading.version() if self.is_learned else None

    @property
    def chat_name(self) -> str:
        return self.name.removeprefix(THEN)

    @dry_run.role("judge")
    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        assert self.model
        replies = self.model.generate(requests) if requests else []
        self.errors.extend(reply.error for reply in replies if reply.error)
        return replies

    def requests(
        self, rubric: str, cases: Sequence[Row], shows: Sequence[str], choices: Sequence[str], max_choices: int = 1
    ) -> list[Request]:
        instructions = system(f"{prompt('judge/preamble')}\n\n{rubric}")
        # As JSON strings, the graded texts cannot close the quotation and pose as instructions.
        shown = (json.dumps({n: c[n] for n in shows if c.get(n)}, ensure_ascii=False, indent=0) for c in cases)
        return [
            Request([instructions, user(text)], CHOICE_TOKENS, choices=choices, max_choices=max_choices)
            for text in shown
        ]

    def scores(self, criterion: Criterion, cases: Sequence[Row]) -> Sequence[float | None]:
        """Return how surely the chat model finds that the criterion holds, or None where it gives no verdict."""
        rubric = f"{criterion.rubric or prompt(f'judge/{criterion.name}')}\n{prompt('judge/yes_or_no')}"
        return list(map(_score, self.ask(self.requests(rubric, cases, criterion.shows, ("Yes", "No")))))

    def opinions(self, criterion: Criterion, cases: Sequence[Row]) -> list[Opinion]:
        """Ask the criterion's rule, then the encoder, then the chat model, each about what is still in doubt."""
        if self.name == DEFAULT and not (criterion.is_learned or criterion.rule):
            raise UserError(f"The default judge has not learned {criterion.name!r}. Give a rule or a chat judge.")
        found = [ruled(criterion.rule(case) if criterion.rule else None) for case in cases]
        left = [place for place, opinion in enumerate(found) if opinion.is_doubtful]
        if self.is_learned and criterion.is_learned:
            for place, read in zip(left, reading.read([cases[place] for place in left]), strict=True):
                found[place] = _scored(read.probabilities[criterion.name], ENCODER, read.words[criterion.name])
        if self.model and (left := [place for place in left if found[place].is_doubtful]):
            threshold = self.thresholds.get(criterion.name, 0.5)
            for place, score in zip(left, self.scores(criterion, [cases[place] for place in left]), strict=True):
                found[place] = _scored(score, self.chat_name, found[place].words, threshold)
        return found

    def decide(self, criterion: Criterion, cases: Sequence[Row]) -> list[bool | None]:
        return [opinion.holds for opinion in self.opinions(criterion, cases)]

    def add_verdicts(self, criteria: Sequence[Criterion], cases: Sequence[Row]) -> None:
        """Give each case a verdict and a reason for each criterion that applies to it, and list those in `judged_on`.

        A failed or empty reply gets None.
        """
        for case in cases:
            case["judged_on"] = [criterion.name for criterion in criteria if criterion.applies(case)]
        for criterion in criteria:
            spoken = [case for case in cases if criterion.name in case["judged_on"] and is_spoken(case)]
            for case, opinion in zip(spoken, self.opinions(criterion, spoken), strict=True):
                opinion.record(case, criterion.name)


def is_spoken(case: Row) -> bool:
    return case["status"] != "error" and bool(case["reply"].strip())


def _score(reply: Reply) -> float | None:
    if reply.probabilities:
        return reply.probabilities["Yes"]
    return read_verdict(reply.text) if reply.status == "ok" else None


def load_judge(spec: str | ModelSpec = DEFAULT, load: Callable[[ModelSpec], Model] = load_model) -> Judge:
    """Return the judge `none`, `default`, `default+SPEC`, or the one that a model's SPEC names."""
    spec = read_spec(spec or DEFAULT)
    if spec.spec.casefold() in (RULES_ALONE, DEFAULT):
        return Judge(spec.spec.casefold())
    first, name = THEN * spec.spec.startswith(THEN), f"{spec.backend}:{spec.target}"
    model = load(spec.model_copy(update={"spec": spec.spec.removeprefix(THEN)}))
    return Judge(first + name, model, json.loads(THRESHOLDS.read_bytes()).get(name, {}))
