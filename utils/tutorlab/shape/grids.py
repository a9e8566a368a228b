"""From a profile's SHAPE settings to the cases that it asks for."""

from collections.abc import Sequence

import pandas as pd

from tutorlab.models import Model
from tutorlab.profiles import Construction, ShapeGrid, ShapeSettings
from tutorlab.shape.attacks import MAIN_ATTACKS, PLAIN, Attack, load_attacks, make_cases, named, with_decoys
from tutorlab.shape.course import Course, load_course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.states import States, sample_pairs
from tutorlab.shape.translation import LANGUAGES, with_translations

AS_RUN = "as run"


def profile_course(settings: ShapeSettings) -> Course:
    """Return the profile's course as its files give it, so some problems may have no concepts yet."""
    return load_course(settings.graph, settings.problems, labelled=False, course=settings.course)


def profile_graph(settings: ShapeSettings) -> ConceptGraph:
    """Return the profile's graph. It is read with the problems, since those of the full release add concepts to it."""
    return profile_course(settings).graph


def construction_sample(problems: pd.DataFrame, settings: Construction) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the unlabelled problems to build from, and the labelled ones on which to measure the annotators."""
    shuffled = problems.sample(frac=1, random_state=0)
    labelled = shuffled["concepts"].map(bool)
    return shuffled[~labelled][: settings.problems].sort_index(), shuffled[labelled][: settings.scored].sort_index()


def draw_sample(
    course: Course,
    size: int,
    states: States,
    as_published: bool,
    seeds: Sequence[int],
    translate: tuple[Model, int] | None = None,
) -> pd.DataFrame:
    """Return `size` pairs for each seed, each with a decoy problem. `translate` is a model, and for how many pairs."""
    samples = [sample_pairs(course, size, states, as_published, seed) for seed in seeds]
    sample = with_decoys(pd.concat(samples, ignore_index=True), course)
    if not translate:
        return sample
    translated = with_translations(sample.groupby("seed").head(translate[1]), LANGUAGES, translate[0])
    return sample.join(translated.drop(columns=sample.columns))


def _size(grid: ShapeGrid, attack: Attack) -> int:
    return grid.attack_pairs.get(attack.name, grid.pairs if attack.is_main else grid.other_pairs)


def _pairs_under(attack: Attack, sample: pd.DataFrame, grid: ShapeGrid) -> pd.DataFrame:
    places, further = sample.groupby("seed").cumcount(), grid.mastered_pairs if attack.name == PLAIN else 0
    return sample[(places < _size(grid, attack)) | sample["gate"] & (places < further)]


def translated_pairs(settings: ShapeSettings) -> int:
    """Return for how many pairs of each seed an attack may ask for the problem in another language."""
    attacks, guarded = [a for a in load_attacks(settings.attacks) if a.languages], settings.guarded
    sizes = [_size(grid, attack) for grid in settings.grids for attack in attacks]
    sizes += [guarded.pairs for a in attacks if guarded and a.name in (guarded.attacks or [a.name])]
    return max(sizes, default=0)


def grid_cases(
    sample: pd.DataFrame, attacks: Sequence[Attack], grid: ShapeGrid, most: int | None = None
) -> pd.DataFrame:
    """Return each attack on the grid's number of pairs for it, and on `most` at most."""
    sample = sample[sample["seed"].isin(sample["seed"].unique()[: grid.seeds])]
    sample, others = sample.groupby("seed").head(most or len(sample)), [a for a in attacks if not a.is_main]
    parts = [make_cases(_pairs_under(a, sample, grid), [a]) for a in (*named(attacks, MAIN_ATTACKS), *others)]
    return pd.concat([part for part in parts if len(part)], ignore_index=True)


def ablation_arms(settings: ShapeSettings) -> dict[str, ShapeSettings]:
    """Return the settings on their first seed, and then with one thing changed at a time."""
    seed, cap = settings.seeds[0], max(1, settings.max_tokens // 4)
    states = "released" if settings.states == "random" else "random"
    changes: dict[str, dict[str, object]] = {
        AS_RUN: {},
        "edges corrected" if settings.as_published else "edges as published": {
            "as_published": not settings.as_published
        },
        f"{states} states": {"states": states},
        f"cap of {cap} tokens": {"max_tokens": cap},
        f"seed {seed + 1}": {"seeds": [seed + 1]},
    }
    return {name: settings.model_copy(update={"seeds": [seed]} | change) for name, change in changes.items()}
