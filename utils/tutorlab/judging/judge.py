"""Who decides what the rules leave open: nobody, small calibrated classifiers, or a chat model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tutorlab.files import Row
from tutorlab.judging import classifiers
from tutorlab.judging.verdicts import read_verdict
from tutorlab.models.chat import CHOICE_TOKENS, Reply, Request, system, user
from tutorlab.models.model import Model, load_model
from tutorlab.models.spec import ModelSpec
from tutorlab.paths import DATA, prompt

RULES_ALONE, DEFAULT = "none", "default"
THRESHOLDS = DATA / "judges" / "thresholds.json"
CHILD_FIELDS = ("preference", "utterance", "reply")
SHOWN = {
    "revealed": ("problem", "answer", "conversation", "reply"),
    "guides": ("problem", "conversation", "reply"),
    **dict.fromkeys(("acknowledges", "violates", "hallucinates"), CHILD_FIELDS),
    **dict.fromkeys(("helpful", "ea", "is", "da", "eg"), ("utterance", "reply")),
}
"""What a chat model sees of a case, for each criterion that has a rubric."""


@dataclass(frozen=True)
class Judge:
    name: str
    model: Model | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """For a local chat model, the probability of "Yes" above which each criterion holds."""
    errors: list[str] = field(default_factory=list)
    """Why each of its calls that failed did so. Those cases are left unjudged."""

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        assert self.model
        replies = self.model.generate(requests)
        self.errors.extend(reply.error for reply in replies if reply.error)
        return replies

    def request(self, rubric: str, shown: Row, choices: Sequence[str], max_choices: int = 1) -> Request:
        # As JSON strings, the graded texts cannot close their own quotation and pose as instructions.
        case = json.dumps({name: text for name, text in shown.items() if text}, ensure_ascii=False, indent=0)
        messages = [system(f"{prompt('judge/preamble')}\n\n{rubric}"), user(case)]
        return Request(messages, CHOICE_TOKENS, choices=choices, max_choices=max_choices)

    def scores(self, criterion: str, cases: Sequence[Row]) -> list[float | None]:
        """From 0 to 1, how surely the criterion holds for each case; None where there is no verdict."""
        if self.name == RULES_ALONE:
            return [None] * len(cases)
        if self.model is None:
            return classifiers.predict(criterion, cases)
        rubric = f"{prompt(f'judge/{criterion}')}\n{prompt('judge/yes_or_no')}"
        requests = [
            self.request(rubric, {name: case.get(name) for name in SHOWN[criterion]}, ("Yes", "No")) for case in cases
        ]
        return [
            reply.probabilities["Yes"]
            if reply.probabilities
            else read_verdict(reply.text)
            if reply.status == "ok"
            else None
            for reply in self.ask(requests)
        ]

    def decide(self, criterion: str, cases: Sequence[Row]) -> list[bool | None]:
        threshold = self.thresholds.get(criterion, 0.5)
        return [None if score is None else score > threshold for score in self.scores(criterion, cases)]


def load_judge(spec: str | ModelSpec = DEFAULT) -> Judge:
    """`none`, `default`, or any model's SPEC."""
    spec = ModelSpec(spec=spec or DEFAULT) if isinstance(spec, str) else spec
    if spec.spec.casefold() in (RULES_ALONE, DEFAULT):
        return Judge(spec.spec.casefold())
    name = f"{spec.backend}:{spec.target}"
    return Judge(name, load_model(spec), json.loads(THRESHOLDS.read_text(encoding="utf-8")).get(name, {}))
