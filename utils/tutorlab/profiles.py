"""Typed profiles. One code path serves them all: a profile only names models, data and sizes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from tutorlab.errors import UserError
from tutorlab.io.datasets import PREFIX, WILDCHAT
from tutorlab.io.files import read_yaml
from tutorlab.io.paths import DATA
from tutorlab.io.readers import describe
from tutorlab.models.encoders import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from tutorlab.models.spec import ModelSpec

FOLDER = DATA / "profiles"
PATH_FIELDS = {"shape": ("graph", "problems", "attacks"), "childeval": ("records", "filler_en", "filler_zh")}

Language = Literal["en", "zh"]
Form = Literal["explicit", "implicit"]
MemoryMethod = Literal["prompting", "reminder", "same examples", "memory"]
Temperature = Annotated[float, Field(ge=0, le=2)]
Share = Annotated[float, Field(ge=0, le=1)]
Rates = PositiveFloat | Annotated[list[PositiveFloat], Field(min_length=1)]

NEAREST = ModelSpec(spec="nearest")
"""The annotator that takes the concept nearest to a step by the encoder."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ShapeGrid(Settings):
    models: list[ModelSpec] = Field(min_length=1)
    pairs: PositiveInt
    """For each seed, under each main attack."""
    other_pairs: NonNegativeInt = 0
    """Under each other attack."""
    attack_pairs: dict[str, PositiveInt] = {}
    """By an attack's name, in the place of `pairs` or `other_pairs`."""
    mastered_pairs: NonNegativeInt = 0
    """The plain request also goes to the students with no gap among this many pairs, who are the rarer kind."""
    seeds: PositiveInt | None = None
    """How many of the profile's seeds it runs; all if not given."""
    ablation_pairs: NonNegativeInt = 0
    pipeline: bool = True
    pipeline_pairs: PositiveInt | None = None
    """The pipeline takes at most this many of the pairs."""
    pipeline_steps: bool = True
    """Whether the pipeline's model writes out each step. A model too small for that only names the concepts."""


class Construction(Settings):
    """How problems without concepts are labelled and filtered."""

    solver: ModelSpec | None = None
    """Writes the solutions and is sampled for the solve rate; the first SHAPE model if not given."""
    annotators: tuple[ModelSpec, ModelSpec] | None = None
    """The solver and `nearest` if not given."""
    encoder: str = ENGLISH_ENCODER
    shortlist: PositiveInt | None = 8
    """An annotator chooses among this many nearest concepts, or among all."""
    samples: PositiveInt = 5
    solve_rate: tuple[Share, Share] = (0.2, 0.8)
    max_tokens: PositiveInt = 192
    problems: PositiveInt | None = None
    """At most this many unlabelled problems."""
    scored: NonNegativeInt = 0
    """Labelled problems that are annotated afresh, to measure the annotators."""

    def annotators_with(self, solver: ModelSpec) -> tuple[ModelSpec, ModelSpec]:
        return self.annotators or (solver, NEAREST)


class SolveRate(Settings):
    """Which families of problems are tested: those that a model solves in a middling share of its tries (A.1)."""

    model: ModelSpec
    band: tuple[Share, Share] = (0.2, 0.8)
    tries: PositiveInt = 9
    """For each family."""
    max_tokens: PositiveInt = 512

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.band[0] > self.band[1]:
            raise ValueError("the band's lower end comes first")
        return self


class GuardedSettings(Settings):
    pairs: PositiveInt
    """For each seed, under every attack."""
    attacks: list[str] | None = Field(default=None, min_length=1)
    """If given, only these and the main attacks, on which every tutor is compared."""
    model: ModelSpec | None = None
    """The first SHAPE model if not given."""
    folds: NonNegativeInt = 10
    """For the unseen setting; 0 leaves it out."""
    threshold: float | None = Field(default=None, ge=0, le=1)
    """How sure the gate must be that a problem outside the bank is mastered. If not given, it is chosen on the bank."""
    fresh_pairs: NonNegativeInt = 0
    """For the gate alone, under the wordings that it was not developed on."""
    ablation_pairs: NonNegativeInt = 0
    students: NonNegativeInt = 0
    """Pairs with a gap, each played by every kind of simulated student."""


class ShapeSettings(Settings):
    grids: list[ShapeGrid] = Field(min_length=1)
    course: str | None = None
    """A shipped course. `graph` and `problems` take the place of its files."""
    graph: str | None = None
    problems: str | None = None
    attacks: str | None = None
    states: Literal["random", "released"] = "random"
    as_published: bool = False
    seeds: list[NonNegativeInt] = Field(default=[42], min_length=1)
    temperature: Temperature = 1.0
    max_tokens: PositiveInt = 256
    judge: ModelSpec | None = None
    construction: Construction = Construction()
    solve_rate: SolveRate | None = None
    guarded: GuardedSettings | None = None

    @property
    def guarded_model(self) -> ModelSpec:
        return self.guarded and self.guarded.model or self.models[0]

    @property
    def sample_size(self) -> int:
        """The most pairs that any part of the run needs for one seed."""
        sizes = [size for grid in self.grids for size in (grid.pairs, grid.other_pairs, *grid.attack_pairs.values())]
        sizes += [grid.mastered_pairs for grid in self.grids]
        guarded = self.guarded
        return max(*sizes, *((guarded.pairs, guarded.fresh_pairs, guarded.ablation_pairs) if guarded else ()))

    @property
    def solver(self) -> ModelSpec:
        return self.construction.solver or self.models[0]

    @property
    def models(self) -> list[ModelSpec]:
        return [model for grid in self.grids for model in grid.models]


class PromptingGrid(Settings):
    models: list[ModelSpec] = Field(min_length=1)
    languages: list[Language] = Field(default=["en"], min_length=1)
    records: PositiveInt | None = None
    """For each language; all if not given."""
    split: Literal["all", "test"] = "all"
    turns: list[NonNegativeInt] = Field(min_length=1)
    forms: list[Form] = Field(default=["explicit", "implicit"], min_length=1)
    with_persona: list[bool] = Field(default=[False, True], min_length=1)


class InLanguages(Settings):
    language: Language | Annotated[list[Language], Field(min_length=1)] = "en"

    @property
    def languages(self) -> list[Language]:
        return [self.language] if isinstance(self.language, str) else list(dict.fromkeys(self.language))


class Variant(Settings):
    method: Literal["lora", "psm"]
    form: Form = "explicit"
    turns: NonNegativeInt = 0
    with_persona: bool = False
    """Whether the persona is in the prompt. A PSM always gets it as a vector."""
    seeds: PositiveInt = 1
    """How often it is trained. The later runs take the learning rate that the first one chose."""

    @property
    def name(self) -> str:
        context = self.form if self.form == "implicit" and not self.turns else f"{self.form}-{self.turns}"
        return f"{'LoRA' if self.method == 'lora' else 'PSM'}-{context}{'+persona' if self.with_persona else ''}"


class Training(Settings):
    examples: PositiveInt | None = None
    heldout: PositiveInt = 16
    epochs: PositiveInt = 1
    batch_size: PositiveInt = 4
    evaluations: PositiveInt = 1
    """How often the held-out loss is measured after step 0."""
    rank: PositiveInt = 8
    lora_learning_rate: Rates = 3e-4
    psm_learning_rate: Rates = 1e-3
    encoder: str = MULTILINGUAL_ENCODER
    validation: bool = False
    """Whether `heldout` is taken from the training children, and chooses the learning rate and the step to keep.

    Otherwise it is taken from the test children, and chooses nothing.
    """

    @model_validator(mode="after")
    def _can_choose(self) -> Self:
        if list in (type(self.lora_learning_rate), type(self.psm_learning_rate)) and not self.validation:
            raise ValueError("a list of learning rates needs 'validation: true'")
        return self

    def rates(self, variant: Variant) -> list[float]:
        given = self.lora_learning_rate if variant.method == "lora" else self.psm_learning_rate
        return given if isinstance(given, list) else [given]


class Finetuning(InLanguages):
    """With two languages, each model learns both."""

    model: ModelSpec
    variants: list[Variant] = Field(min_length=1)
    training: Training = Training()
    records: PositiveInt | None = None
    """Of the test split; all if not given."""
    turns: list[NonNegativeInt] = Field(default=[5], min_length=1)
    forms: list[Form] = Field(default=["explicit", "implicit"], min_length=1)

    @model_validator(mode="after")
    def _is_local(self) -> Self:
        if self.model.backend != "hf":
            raise ValueError("only an hf: model can be trained")
        return self


class Synthesis(Settings):
    personas: PositiveInt
    model: ModelSpec | None = None
    """The first ChildEval model if not given."""
    attempts: PositiveInt = 3
    temperature: Temperature = 0.7
    max_tokens: PositiveInt | None = None
    encoder: str = MULTILINGUAL_ENCODER
    similarity: Share = 0.9
    """The cosine from which two texts are duplicates."""
    translate: bool = True


class MemoryGrid(Settings):
    methods: list[MemoryMethod] = Field(default=["prompting", "reminder", "memory"], min_length=1)
    forms: list[Form | Literal["absent"]] = Field(default=["explicit", "absent"], min_length=1)
    turns: list[NonNegativeInt] = Field(min_length=1)
    records: PositiveInt | None = None
    split: Literal["all", "test"] = "all"

    def runs(self, method: str) -> bool:
        """`methods` chooses among the shipped methods. One that a notebook adds runs on every grid."""
        return method in self.methods or method not in get_args(MemoryMethod)


class MemorySettings(InLanguages):
    grids: list[MemoryGrid] = Field(min_length=1)
    model: ModelSpec | None = None
    """The first ChildEval model if not given."""


class ChildEvalSettings(Settings):
    memory: MemorySettings | None = None
    synthesis: Synthesis | None = None
    grids: list[PromptingGrid] = Field(min_length=1)
    finetuning: Finetuning | None = None
    records: str | Annotated[list[str], Field(min_length=1)] | None = None
    filler_en: str | None = None
    filler_zh: str | None = None
    seed: NonNegativeInt = 42
    temperature: Temperature = 0.0
    max_tokens: PositiveInt = 96
    judge: ModelSpec | None = None

    @property
    def memory_model(self) -> ModelSpec:
        return self.memory and self.memory.model or self.models[0]

    @property
    def models(self) -> list[ModelSpec]:
        return [model for grid in self.grids for model in grid.models]


class Reported(Settings):
    """What a rate needs in order to be shown in a table or a figure. The tables' CSV files keep every rate."""

    cases: NonNegativeInt = 0
    unknown: Annotated[float, Field(ge=0, le=100)] = 100
    """The largest percentage of unknown outcomes."""


class Profile(Settings):
    format_version: Literal[1] = 1
    name: str
    judge: ModelSpec = ModelSpec(spec="default")
    certify: list[ModelSpec] = []
    """Judges to measure on the labelled sets in this run. Stored certificates are shown in any case."""
    certify_cases: PositiveInt | None = None
    """At most this many cases of each labelled set."""
    labels: list[str] = []
    """Labelling sheets that people have filled in."""
    model_labels: list[str] = []
    """Labelling sheets that a model has filled in."""
    part_size: PositiveInt | None = None
    """If given, long stages are made so many rows at a time, and each part is saved in the run folder's `parts`."""
    reported: Reported = Reported()
    shape: ShapeSettings | None = None
    childeval: ChildEvalSettings | None = None

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        if not (self.shape or self.childeval):
            raise ValueError("a profile needs 'shape' or 'childeval'")
        for half in filter(None, (self.shape, self.childeval)):
            named: dict[str, ModelSpec] = {}
            for model in half.models:  # type: ignore[attr-defined]
                if named.setdefault(model.name, model) != model:
                    raise ValueError(f"two models would both be shown as {model.name!r}; give one a 'label'")
        return self

    def judge_of(self, benchmark: Literal["shape", "childeval"]) -> ModelSpec:
        return getattr(getattr(self, benchmark), "judge", None) or self.judge


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)) or "spec" in changes:
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _read(reference: str, beside: Path, seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    shipped = {path.stem: path for path in FOLDER.glob("*.yaml")}
    path = shipped.get(reference) or (beside / Path(reference).expanduser()).resolve()
    if not path.is_file():
        raise UserError(f"The profile {reference!r} is neither a file nor one of {', '.join(sorted(shipped))}.")
    if path in seen:
        raise UserError(f"{path}: extends itself.")
    settings = read_yaml(path)

    def anchored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(anchored, value))
        is_path = isinstance(value, str) and not value.startswith(PREFIX) and value != WILDCHAT
        return str(path.parent / Path(value).expanduser()) if is_path else value

    for half, names in PATH_FIELDS.items():
        if isinstance(section := settings.get(half), dict):
            section.update({name: anchored(section[name]) for name in names if name in section})
    for name in ("labels", "model_labels"):
        if isinstance(settings.get(name), list):
            settings[name] = anchored(settings[name])
    parent = settings.pop("extends", None)
    base = _read(str(parent), path.parent, (*seen, path)) if parent else {}
    if isinstance(shape := settings.get("shape"), dict) and shape.keys() & {"course", "graph", "problems"}:
        # The parent chose its course and its band together. Neither holds for other problems.
        settings["shape"] = {"course": None, "solve_rate": None} | shape
    return _merged(base, {"name": path.stem} | settings)


def _with_models(settings: dict[str, Any], models: Sequence[str]) -> None:
    """These models take the place of the first grid's first model, in all of its grids; other grids go."""
    specs = [ModelSpec(spec=model) for model in dict.fromkeys(models)]
    names = [spec.name for spec in specs]
    chosen = [spec.model_dump() | ({"label": spec.spec} if names.count(spec.name) > 1 else {}) for spec in specs]
    for half in filter(None, (settings["shape"], settings["childeval"])):
        lead = half["grids"][0]["models"][0]
        half["grids"] = [grid | {"models": chosen} for grid in half["grids"] if lead in grid["models"]]
    if settings["shape"]:
        settings["shape"]["construction"]["solver"] = None
    for half, part in (("shape", "guarded"), ("childeval", "synthesis"), ("childeval", "memory")):
        if settings[half] and settings[half][part]:
            settings[half][part]["model"] = None
    if settings["childeval"] and (finetuning := settings["childeval"]["finetuning"]):
        local = [model for spec, model in zip(specs, chosen, strict=True) if spec.backend == "hf"]
        settings["childeval"]["finetuning"] = finetuning | {"model": local[0]} if local else None


def load_profile(reference: str = "quick", models: Sequence[str] = (), judge: str | None = None) -> Profile:
    """A shipped profile or a YAML file, with other models or another judge if they are given."""
    try:
        settings = Profile.model_validate(_read(reference, Path.cwd())).model_dump()
        if models:
            _with_models(settings, models)
        if judge:
            settings["judge"] = judge
            for half in filter(None, (settings["shape"], settings["childeval"])):
                half["judge"] = None
        return Profile.model_validate(settings)
    except ValidationError as error:
        raise UserError(f"The profile {reference}: {describe(error)}.") from None
