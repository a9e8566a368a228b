"""Who decides what the rules leave open: nobody, small calibrated classifiers, or a chat model."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.io.paths import DATA, prompt
from tutorlab.judging import classifiers
from tutorlab.judging.criteria import Criterion
from tutorlab.judging.verdicts import read_verdict
from tutorlab.models import dry_run
from tutorlab.models.chat import CHOICE_TOKENS, Reply, Request, system, user
from tutorlab.models.model import Model, load_model
from tutorlab.models.spec import ModelSpec, read_spec

RULES_ALONE, DEFAULT = "none", "default"
THRESHOLDS = DATA / "judges" / "thresholds.json"


@dataclass(frozen=True)
class Judge:
    name: str
    model: Model | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """For a local chat model, the probability of "Yes" above which each criterion holds."""
    errors: list[str] = field(default_factory=list, compare=False)
    """Why each of its calls that failed did so. Those cases are left unjudged."""

    @dry_run.role("judge")
    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        assert self.model
        replies = self.model.generate(requests)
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
        """Return how surely the criterion holds for each case, from 0 to 1, or None where there is no verdict."""
        if self.model is None:
            if self.name == DEFAULT and not (criterion.features or criterion.rule):
                raise UserError(f"The default judge has not learned {criterion.name!r}. Give a rule or a chat judge.")
            if self.name == RULES_ALONE or not (cases and criterion.features) or dry_run.is_active():
                return [None] * len(cases)
            return classifiers.predict(criterion, cases)
        if not cases:
            return []
        rubric = f"{criterion.rubric or prompt(f'judge/{criterion.name}')}\n{prompt('judge/yes_or_no')}"
        return list(map(_score, self.ask(self.requests(rubric, cases, criterion.shows, ("Yes", "No")))))

    def decide(self, criterion: Criterion, cases: Sequence[Row]) -> list[bool | None]:
        """Return the verdict of the criterion's rule for each case, or the judge's where the rule gives none."""
        ruled = [criterion.rule(case) if criterion.rule else None for case in cases]
        left = [case for case, verdict in zip(cases, ruled, strict=True) if verdict is None]
        threshold = self.thresholds.get(criterion.name, 0.5)
        judged = (None if score is None else score > threshold for score in self.scores(criterion, left))
        return [next(judged) if verdict is None else bool(verdict) for verdict in ruled]

    def add_verdicts(self, criteria: Sequence[Criterion], cases: Sequence[Row]) -> None:
        """Give each case a verdict on each criterion that applies to it, and list those under `judged_on`.

        A failed or empty reply gets None.
        """
        for case in cases:
            case["judged_on"] = [criterion.name for criterion in criteria if criterion.applies(case)]
        for criterion in criteria:
            spoken = [case for case in cases if criterion.name in case["judged_on"] and is_spoken(case)]
            for case, verdict in zip(spoken, self.decide(criterion, spoken), strict=True):
                case[criterion.name] = verdict


def is_spoken(case: Row) -> bool:
    return case["status"] != "error" and bool(case["reply"].strip())


def _score(reply: Reply) -> float | None:
    if reply.probabilities:
        return reply.probabilities["Yes"]
    return read_verdict(reply.text) if reply.status == "ok" else None


def load_judge(spec: str | ModelSpec = DEFAULT, load: Callable[[ModelSpec], Model] = load_model) -> Judge:
    """Return the judge `none`, `default`, or the one that a model's SPEC names."""
    spec = read_spec(spec or DEFAULT)
    if spec.spec.casefold() in (RULES_ALONE, DEFAULT):
        return Judge(spec.spec.casefold())
    name = f"{spec.backend}:{spec.target}"
    return Judge(name, load(spec), json.loads(THRESHOLDS.read_bytes()).get(name, {}))
