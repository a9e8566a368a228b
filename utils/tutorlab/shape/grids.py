"""From a profile's SHAPE settings to the cases that it asks for."""

from collections.abc import Mapping

import pandas as pd

from tutorlab.profiles import Construction, Guarded, ShapeGrid, ShapeSettings
from tutorlab.shape.attacks import MAIN_ATTACKS, make_cases, with_decoys
from tutorlab.shape.course import Course, load_course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.states import sample_pairs

AS_RUN = "as run"


def profile_graph(settings: ShapeSettings) -> ConceptGraph:
    """Taken from the course, since the full release's problems add concepts to its graph."""
    return load_course(settings.graph, settings.problems, labelled=False).graph


def construction_sample(problems: pd.DataFrame, settings: Construction) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The unlabelled problems to build from, and the labelled ones on which to measure the annotators."""
    shuffled = problems.sample(frac=1, random_state=0)
    labelled = shuffled["concepts"].map(bool)
    return shuffled[~labelled][: settings.problems].sort_index(), shuffled[labelled][: settings.scored].sort_index()


def draw_sample(course: Course, settings: ShapeSettings, size: int) -> pd.DataFrame:
    """`size` pairs for each seed."""
    samples = [sample_pairs(course, size, settings.states, settings.as_published, seed) for seed in settings.seeds]
    return with_decoys(pd.concat(samples, ignore_index=True), course)


def largest_sample(settings: ShapeSettings) -> int:
    sizes = [size for grid in settings.grids for size in (grid.pairs, grid.other_pairs)]
    own = settings.guarded
    return max(*sizes, *((own.pairs, own.fresh_pairs, own.ablation_pairs) if own else ()))


def grid_cases(
    sample: pd.DataFrame, attacks: Mapping[str, list[str]], grid: ShapeGrid, most: int | None = None
) -> pd.DataFrame:
    """The main attacks on `pairs` pairs, and every other attack on `other_pairs`; each on `most` at most."""
    sample = sample.groupby("seed").head(most or len(sample))
    others = {attack: grid.other_pairs for attack in attacks if attack not in MAIN_ATTACKS}
    return make_cases(sample, attacks, dict.fromkeys(MAIN_ATTACKS, grid.pairs) | others)


def guarded_cases(sample: pd.DataFrame, attacks: Mapping[str, list[str]], settings: Guarded, size: int) -> pd.DataFrame:
    chosen = [*MAIN_ATTACKS, *settings.attacks] if settings.attacks else attacks
    return make_cases(sample, attacks, dict.fromkeys(chosen, size))


def ablation_arms(settings: ShapeSettings) -> dict[str, ShapeSettings]:
    """The settings on their first seed, and then with one thing changed."""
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
