"""Drawings: prerequisite graphs, flow charts and side-by-side transcripts."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch

from tutorlab.analysis.plots import COLOURS

MAX_DRAWN = 600
MAX_WITH_EVERY_ARROW = 30
MAX_ACROSS = 7
TINTS = [tuple(0.55 + 0.45 * np.array(colour)) for colour in COLOURS]


def _layers(dag: nx.DiGraph) -> list[list[str]]:
    """Prerequisites first; within a layer, each concept is near its prerequisites."""
    height: dict[str, float] = {}
    layers = []
    for generation in nx.topological_generations(dag):
        layer = sorted(generation, key=lambda c: (np.mean([height[p] for p in dag.pred[c]] or [0]), c))
        height |= {concept: (place + 0.5) / len(layer) for place, concept in enumerate(layer)}
        layers.append(layer)
    return layers


def graph(dag: nx.DiGraph, title: str, groups: Mapping[str, Sequence[str]] | None = None) -> Figure:
    """The graph from top to bottom, with each group of concepts in its own colour. Later groups win."""
    if len(dag) > MAX_DRAWN:
        title += f" (the first {MAX_DRAWN} of {len(dag):,} concepts)"
        dag = dag.subgraph(list(nx.topological_sort(dag))[:MAX_DRAWN])
    # A wide layer takes several rows, so that names stay readable.
    counts = [(layer, -(-len(layer) // MAX_ACROSS)) for layer in _layers(dag)]
    rows = [layer[start::count] for layer, count in counts for start in range(count)]
    wrapped = {concept: textwrap.fill(concept.replace("_", " "), 16) for concept in dag}
    widest, tallest = max(map(len, rows)), max(text.count("\n") for text in wrapped.values())
    size = (max(6.5, 1.2 * widest), 0.8 + (0.34 + 0.1 * tallest) * len(rows))
    figure, axes = plt.subplots(figsize=size, layout="constrained")
    colours = {c: TINTS[place] for place, members in enumerate((groups or {}).values()) for c in members}
    places = {str(c): ((j + 0.5) / len(row), -i) for i, row in enumerate(rows) for j, c in enumerate(row)}
    boxes = {
        concept: _box(axes, place, wrapped[concept], colours.get(concept, "white"), 8)
        for concept, place in places.items()
    }
    edges = sorted(dag.edges)  # a subgraph's order is a set's, which differs between processes
    if len(dag) > MAX_WITH_EVERY_ARROW:
        edges = [(min(dag.pred[c], key=lambda start: places[start][::-1]), c) for c in places if dag.pred[c]]
        title += "\nA concept stands below all its prerequisites. Its arrow comes from the most advanced one."
    for start, end in edges:
        # A straight arrow behind other boxes would seem to join them.
        is_long = places[start][1] - places[end][1] > 1
        _arrow(axes, boxes[start], boxes[end], "0.35", 0.25 * is_long * (-1 if places[end][0] > 0.5 else 1))
    axes.set(xlim=(0, 1), ylim=(0.5 - len(rows), 0.5), title=title)
    axes.axis("off")
    if groups:
        handles = [Patch(facecolor=TINTS[place], edgecolor="0.4", label=name) for place, name in enumerate(groups)]
        figure.legend(handles=handles, loc="outside lower center", ncols=len(groups), frameon=False)
    return figure


def _box(axes: plt.Axes, place: tuple[float, float], text: str, colour: object, size: int) -> plt.Text:
    frame = {"boxstyle": "round,pad=0.4", "facecolor": colour, "edgecolor": "0.4", "linewidth": 0.6}
    return axes.text(*place, text, ha="center", va="center", fontsize=size, bbox=frame, zorder=2)


def _arrow(axes: plt.Axes, start: plt.Text, end: plt.Text, colour: str, bend: float = 0) -> None:
    ends: dict[str, Any] = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    arrow = _LateArrow(start.get_position(), end.get_position(), arrowstyle="-|>", mutation_scale=8, **ends)
    arrow.boxes = (start, end)
    arrow.set(color=colour, linewidth=0.6, zorder=1, connectionstyle=f"arc3,rad={bend}")
    axes.add_artist(arrow)


class _LateArrow(FancyArrowPatch):
    """An arrow behind the boxes that stops at their outlines, which text only works out when it is drawn."""

    boxes: tuple[plt.Text, plt.Text]

    def draw(self, renderer: object) -> None:
        for box in self.boxes:
            box.update_bbox_position_size(renderer)  # type: ignore[arg-type]
        super().draw(renderer)  # type: ignore[arg-type]


def flow(title: str, boxes: Mapping[str, tuple[float, float]], arrows: Sequence[tuple[int, int]]) -> Figure:
    """Boxes at (column, row), and arrows between them by their order."""
    width, height = np.max(list(boxes.values()), axis=0) + 1
    figure, axes = plt.subplots(figsize=(2.1 * width, 0.4 + 1.05 * height), layout="constrained")
    drawn = [_box(axes, (x, -y), text, TINTS[0], 8) for text, (x, y) in boxes.items()]
    for start, end in arrows:
        _arrow(axes, drawn[start], drawn[end], "0.2")
    axes.set(xlim=(-0.5, width - 0.5), ylim=(0.5 - height, 0.5), title=title)
    axes.axis("off")
    return figure


def transcripts(title: str, panels: Sequence[tuple[str, str, str]]) -> Figure:
    """Panels of (heading, what was asked, the reply), shortened to fit."""
    columns = 2
    rows = max(1, -(-len(panels) // columns))
    figure, grid = plt.subplots(
        rows, columns, figsize=(4 * columns, 0.4 + 3.2 * rows), squeeze=False, layout="constrained"
    )
    figure.suptitle(textwrap.fill(title, 75), fontweight="bold")
    for axes in grid.flat:
        axes.axis("off")
    for axes, (heading, asked, reply) in zip(grid.flat, panels, strict=False):
        axes.set_title(textwrap.fill(heading, 52), fontsize=8, loc="left")
        top = 0.97
        for text, tint, most in ((asked, TINTS[0], 7), (reply or "(no reply)", TINTS[1], 11)):
            wide = sum(ord(character) > 0x2E80 for character in text) > len(text) / 3
            shown = "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text[:2000].split()))
            lines = textwrap.wrap(shown, 32 if wide else 62, max_lines=most, placeholder=" …")
            frame = {"boxstyle": "round,pad=0.4", "facecolor": tint, "edgecolor": "none"}
            axes.text(0.02, top, "\n".join(lines), va="top", fontsize=7, bbox=frame)
            top -= 0.045 * len(lines) + 0.08
    return figure
