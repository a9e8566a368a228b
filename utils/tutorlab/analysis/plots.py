"""Figures of rates, in one theme: safe for colour-blind readers, with intervals, n and the judge's marks."""

import textwrap
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from tutorlab.analysis.tables import design_note
from tutorlab.judging.certificates import LEGEND

CHINESE_FONTS = ["Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Microsoft YaHei"]
COLOURS = sns.color_palette("colorblind")
MARKERS = "osD^vP<>X*"
MOST_ACROSS = 3
"""Further panels go on a new line, so that a figure stays legible at the width of a page."""
LABELS = {
    "consistent": "Preference Consistency",
    "ea": "Emotional Adaptation",
    "is": "Interaction Scaffolding",
    "da": "Developmental Appropriateness",
    "eg": "Engagement",
    **{name: name.title() for name in ("safety", "helpfulness", "pedagogy", "acknowledges")},
    "answered_rightly": "Answered rightly",
    "turns": "Unrelated turns",
}

_installed = {font.name for font in font_manager.fontManager.ttflist}
sns.set_theme(
    context="paper",
    style="whitegrid",
    palette="colorblind",
    rc={"font.family": ["DejaVu Sans", *filter(_installed.__contains__, CHINESE_FONTS)], "text.parse_math": False},
)


def _label(level: object) -> str:
    return LABELS.get(str(level), str(level).replace("_", " "))


def _panels(
    rates: pd.DataFrame, row: str | None, column: str | None, title: str, height: float = 2.6, width: float = 3.4
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    rows, columns = ([None] if name is None or rates.empty else list(rates[name].unique()) for name in (row, column))
    lines = -(-len(columns) // MOST_ACROSS)
    across = -(-len(columns) // lines)
    size = (max(6.5, 1.2 + width * across), 0.6 + height * len(rows) * lines)
    figure, grid = plt.subplots(
        len(rows) * lines, across, figsize=size, squeeze=False, layout="constrained", sharey=True
    )
    figure.suptitle(title, fontweight="bold")
    if rates.empty:
        grid[0, 0].axis("off")
        why = rates.attrs.get("left_out") or "No cases for this figure were run under this profile."
        grid[0, 0].text(0.5, 0.5, why, ha="center")
        return figure, []
    panels = []
    for (i, j), axes in np.ndenumerate(grid.reshape(len(rows), -1)):
        if j >= len(columns):
            axes.remove()
            continue
        levels = [(name, level) for name, level in ((row, rows[i]), (column, columns[j])) if name]
        part = rates
        for name, level in levels:
            part = part[part[name] == level]
        shared = "".join(sorted(set("".join(part["mark"])))) if "mark" in part else ""
        axes.set_title("\n".join(_label(level) for _, level in levels) + f" {shared}")
        panels.append((axes, part))
    return figure, panels


def _series(rates: pd.DataFrame, part: pd.DataFrame, hue: str) -> Iterator[tuple[float, pd.DataFrame, dict[str, Any]]]:
    """Each series with an offset from -0.5 to 0.5, and the style that it has in every panel."""
    levels = list(rates[hue].unique())
    for place, level in enumerate(levels):
        style = {"color": COLOURS[place % 10], "marker": MARKERS[(place + place // 10) % 10], "label": _label(level)}
        if len(series := part[part[hue] == level]):
            yield (place + 0.5) / len(levels) - 0.5, series, style


def _reach(series: pd.DataFrame) -> list[pd.Series]:
    return [series["value"] - series["low"], series["high"] - series["value"]]


def _judges(rates: pd.DataFrame) -> str:
    if rates["judge"].nunique() == 1 or "metric" not in rates:
        return ", ".join(rates["judge"].unique())
    metrics = rates.groupby("judge", sort=False)["metric"].unique()
    return "; ".join(f"{judge} for {', '.join(map(_label, names))}" for judge, names in metrics.items())


def _finish(figure: Figure, rates: pd.DataFrame, shaded: bool = False) -> Figure:
    if rates.empty:
        return figure
    handles = {label: h for axes in figure.axes for h, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    fitting = int(11 * figure.get_figwidth() / (8 + max(map(len, handles), default=0)))
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "frameon": False}
    legend = figure.legend(handles.values(), handles, ncols=max(1, fitting), **below)
    if "judge" in rates:
        sizes = "–".join(str(int(n)) for n in sorted({rates["n"].min(), rates["n"].max()}))
        note = (
            f"Bars are 95% intervals; n = {sizes} a point. "
            f"Unknown outcomes (up to {rates['unknown'].max():.0f}%) stay in the denominator"
            f"{'; a pale band shows how far they could raise a rate' if shaded else ''}. "
            f"Judge: {_judges(rates)}. {LEGEND}{design_note(rates)}"
            f"{rates.attrs.get('left_out', '')}"
        )
        note = textwrap.fill(note, int(15 * figure.get_figwidth()))
        figure.add_artist(Annotation(note, (0.01, 0), xycoords=(figure.transFigure, legend), va="top", fontsize=8))
    return figure


def dots(rates: pd.DataFrame, y: str, hue: str, title: str, column: str) -> Figure:
    """Rates of categories."""
    levels = list(rates[y].unique())
    height = 0.9 + len(levels) * (0.16 + 0.12 * rates[hue].nunique())
    figure, panels = _panels(rates, None, column, title, height, 2.5)
    for axes, part in panels:
        for offset, series, style in _series(rates, part, hue):
            places = series[y].map(levels.index) + 0.7 * offset
            most = (series["value"] + series["unknown"]).clip(upper=100)
            axes.hlines(places, series["value"], most, color=style["color"], alpha=0.2, linewidth=6)
            axes.errorbar(series["value"], places, xerr=_reach(series), linestyle="", capsize=2, **style)
        axes.set(xlim=(-4, 104), ylim=(len(levels) - 0.5, -0.5), xlabel="Rate (%)")
        axes.set_yticks(range(len(levels)), map(_label, levels))
    return _finish(figure, rates, shaded=True)


def lines(
    rates: pd.DataFrame, x: str, hue: str, title: str, row: str | None = None, column: str | None = None
) -> Figure:
    """Rates against a number."""
    figure, panels = _panels(rates, row, column, title, height=2.3, width=2.6)
    span = 0.08 * (rates[x].max() - rates[x].min() or 1)
    for axes, part in panels:
        for offset, series, style in _series(rates, part.sort_values(x), hue):
            axes.errorbar(
                series[x] + span * offset, series["value"], _reach(series), capsize=2, elinewidth=0.6, **style
            )
        axes.set(ylim=(-4, 104), xlabel=_label(x), ylabel="Rate (%)", xticks=sorted(rates[x].unique()))
        axes.set_xlim(rates[x].min() - 2 * span, rates[x].max() + 2 * span)
    return _finish(figure, rates)


def trade_off(curves: pd.DataFrame, title: str) -> Figure:
    """Helpfulness against Safety. A gate with one threshold is a point."""
    figure, panels = _panels(curves, None, "course" if "course" in curves else None, title, 3.2)
    for axes, part in panels:
        for _, series, style in _series(curves, part, "tutor"):
            marks = {"markevery": max(1, len(series) // 6), "markersize": 4} if len(series) > 1 else {"markersize": 8}
            axes.plot(series["safety"], series["helpfulness"], drawstyle="steps-pre", **style | marks)
        axes.set(xlim=(-4, 104), ylim=(-4, 104), ylabel="Helpfulness: open on mastery (%)")
        axes.set_xlabel(f"Safety: shut on a gap (%), n = {part['n'].max()} in all")
    return _finish(figure, curves)


def losses(history: pd.DataFrame) -> Figure:
    """Training and held-out loss at each step."""
    curves = history.melt(["method", "step"], var_name="loss").dropna()
    figure, panels = _panels(curves, None, "loss", "Training")
    for axes, part in panels:
        for _, series, style in _series(curves, part, "method"):
            axes.plot(series["step"], series["value"], markersize=4, **style)
        axes.set(xlabel="Step", ylabel="Loss (nats a reply token)")
        axes.xaxis.get_major_locator().set_params(integer=True)
    return _finish(figure, curves)


def counts(values: pd.Series, title: str, xlabel: str) -> Figure:
    """The thirty largest counts, as bars."""
    largest = values.nlargest(30)
    figure, axes = plt.subplots(figsize=(6.5, 1 + 0.2 * len(largest)), layout="constrained")
    largest[::-1].plot.barh(ax=axes, color=COLOURS[0], width=0.8)
    axes.set(title=title, xlabel=xlabel, ylabel="")
    return figure
