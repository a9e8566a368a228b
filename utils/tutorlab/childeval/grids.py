"""From a profile's ChildEval settings to the records and filler that it asks for."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized

import pandas as pd

from tutorlab.childeval.filler import Filler, load_filler
from tutorlab.errors import UserError
from tutorlab.models import dry_run, load_model
from tutorlab.models.spec import ModelSpec
from tutorlab.models.weights import find_weights
from tutorlab.profiles import ChildEvalSettings


def load_fillers(settings: ChildEvalSettings) -> dict[str, Filler]:
    """The filler of each language that the profile uses."""
    languages = {language for grid in settings.grids for language in grid.languages}
    languages |= {language for part in (settings.finetuning, settings.memory) if part for language in part.languages}
    sources = {"en": settings.filler_en, "zh": settings.filler_zh}
    return {language: load_filler(language, sources[language], settings.seed) for language in sorted(languages)}


def select_records(records: pd.DataFrame, languages: Sequence[str], split: str, count: int | None) -> pd.DataFrame:
    """The first `count` records in each language. Test records lead, so that small grids share them with training's."""
    if absent := sorted(set(languages) - set(records["language"])):
        raise UserError(f"The profile asks for records in {absent[0]!r}, and there are none.")
    chosen = records[records["language"].isin(languages) & ((records["split"] == split) | (split == "all"))]
    return chosen.sort_values("split", kind="stable").groupby("language").head(count or len(chosen))


def headline_turns(turns: Sequence[int]) -> int:
    """Of these numbers of filler turns, the nearest to the 5 of the paper's tables."""
    return int(min(turns, key=lambda count: (abs(count - 5), count)))


def on_common_records(verdicts: pd.DataFrame, series: list[str]) -> pd.DataFrame:
    """In each series, the records that were run at every one of its numbers of filler turns."""
    lengths = verdicts.groupby([*series, "record_id"])["turns"].transform("nunique")
    return verdicts[lengths == verdicts.groupby(series)["turns"].transform("nunique")]


def filler_lengths(fillers: Mapping[str, Filler], turns: Iterable[int], models: Sequence[ModelSpec]) -> pd.DataFrame:
    """Table 5: characters and, if one of the models is local, tokens. Blank where the filler is too short."""
    measures: dict[str, Callable[[str], Sized]] = {"characters": str}
    if (local := [spec for spec in models if not spec.endpoint]) and not dry_run.is_active():
        from tutorlab.models.chat_format import ChatFormat

        measures["tokens"] = ChatFormat(find_weights(local[0].target)).tokens
    rows = [
        {"turns": count}
        | {
            f"{language} {unit}": sum(len(measure(text)) for turn in filler.test[:count] for text in turn)
            for language, filler in fillers.items()
            for unit, measure in measures.items()
            if count <= len(filler.test)
        }
        for count in turns
    ]
    return pd.DataFrame(rows, dtype="Int64")


def model_versions(specs: Sequence[ModelSpec]) -> pd.DataFrame:
    """Table 6: each model's back end, revision and precision, or its endpoint."""
    identities = {spec.name: {} if dry_run.is_active() else load_model(spec).backend.identity for spec in specs}
    return pd.DataFrame(
        {"model": name, "version": ", ".join(f"{key}: {value}" for key, value in identity.items() if value)}
        for name, identity in identities.items()
    )
