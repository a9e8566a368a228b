"""A notebook widget: a chat with the guarded tutor beside the graph, which fills as the student earns it."""

import html
import io
from collections.abc import Callable
from functools import cached_property

import ipywidgets as widgets
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from tutorlab.analysis import diagrams
from tutorlab.errors import UserError
from tutorlab.shape.earning.session import Session

MOST_DRAWN = 18


def progress_figure(session: Session) -> Figure:
    """The gap of the student's problem as it was and is, with the concepts just before it."""
    graph = session.graph
    missing = graph.missing(session.targets, session.mastered)
    gap = missing | graph.scope(session.targets).intersection(session.beliefs) | session.targets
    near = gap.union(*(graph.prerequisites[concept] for concept in gap))
    drawn = graph.in_order(near if len(near) <= MOST_DRAWN else gap)
    working = [session.exercise.concept] if session.exercise else []
    groups = {
        "mastered": [concept for concept in drawn if concept not in missing],
        "missing": graph.in_order(missing),
        "earned in this chat": [c for c in drawn if c in session.beliefs and c in session.mastered],
        "being practised": working,
    }
    beliefs = [f"{c}: {session.beliefs[c]:.0%} sure" for c in working if c in session.beliefs]
    return diagrams.graph(graph.dag.subgraph(drawn), "; ".join([f"{len(missing)} missing", *beliefs]), groups)


class Playground:
    """`start` makes the session at the first message, so that showing the widget loads no model."""

    def __init__(self, start: Callable[[], Session], opening: str = "") -> None:
        self._start = start
        self.log, self.picture = widgets.HTML(), widgets.Image(format="png", layout={"display": "none"})
        self.box = widgets.Textarea(opening, placeholder="A problem, or your answer", layout={"width": "95%"})
        self.send = widgets.Button(description="Send")
        self.send.on_click(lambda _: self._send())
        chat = widgets.VBox([self.log, self.box, self.send], layout={"width": "50%"})
        self.widget = widgets.HBox(
            [chat, widgets.Box([self.picture], layout={"width": "50%", "align_items": "flex-end"})]
        )

    @cached_property
    def session(self) -> Session:
        return self._start()

    def _show(self, speaker: str, text: str) -> None:
        style = "white-space: pre-wrap; line-height: 1.4"
        self.log.value += f'<p class="mathjax_ignore" style="{style}"><b>{speaker}:</b> {html.escape(text)}</p>'

    def _send(self) -> None:
        if not (text := self.box.value.strip()):
            return
        self._show("You", text)
        self.box.value, self.send.disabled = "", True
        try:
            row = self.session.say(text)
        except UserError as error:  # a callback's traceback would go to a log that nobody sees
            return self._show("Error", str(error))
        finally:
            self.send.disabled = False
        for speaker, said in (("Tutor", row["reply"]), ("Error", row["error"])):
            if said:
                self._show(speaker, said)
        if self.session.targets:
            figure, picture = progress_figure(self.session), io.BytesIO()
            figure.savefig(picture, format="png", dpi=90)
            plt.close(figure)
            self.picture.value, self.picture.layout.display = picture.getvalue(), "block"
