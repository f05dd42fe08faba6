"""A study's tests and pictures, kept once made."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from dagscope import publish
from dagscope.analysis import Analysis, Picture, StudyChoices
from dagscope.base import InputError
from dagscope.graph import Result
from dagscope.inference import Association
from dagscope.publish import Shown
from dagscope_dashboard.store import Store

Value = TypeVar("Value")

#: Apart from the main store, so that many cheap pictures never push out a costly fit.
_STORE = Store(max_bytes=256 * 2**20, max_entries=128)


class Option(NamedTuple):
    """What a click on ``label``, in the widget with the key ``widget``, would lead to."""

    widget: str
    label: str
    choices: StudyChoices


class Drawn(NamedTuple):
    svg: str
    #: For the view that turns.
    sketch: dict[str, Any] | None
    #: Whether the matrix shows the regions of one cell.
    opened: bool


@dataclass(frozen=True, eq=False)
class Sitting:
    """All that a picture is drawn from. ``graph_key`` stands for the result; ``region`` is the picked one.

    With ``shown``, the picture is of those weights. Without, it is of the analysis's test, if there is one.
    """

    analysis: Analysis
    result: Result
    graph_key: Hashable
    region: str | None
    shown: Shown | None = None

    @cached_property
    def picture(self) -> Picture:
        return publish.chosen_picture(
            self.result.dataset, self.analysis.study, diagram=self.shown is not None
        )

    def tested(self) -> Association | None:
        choices = self.analysis.study
        key = (self.graph_key, choices.test, choices.adjust, choices.groups)
        return kept(key, lambda: publish.examined(self.analysis, self.result))

    def drawn(self) -> Drawn:
        analysis, picture = self.analysis, self.picture
        choices = replace(analysis.study, picture=picture)
        region = self.region if picture == Picture.REGION else None

        def draw() -> Drawn:
            scene = publish.scene_of(
                analysis, self.result, self.shown or self.tested() or Shown(self.result.edges)
            )
            turns = picture == Picture.TURNING
            return Drawn(
                publish.draw(scene, picture, choices, region),
                publish.turning_sketch(scene, choices.azimuth, choices.elevation) if turns else None,
                picture == Picture.NETWORKS and publish.opened_networks(scene, choices) is not None,
            )

        about = (analysis.title, analysis.simulated, analysis.view, self.shown is None)
        return kept((self.graph_key, about, choices, region), draw)

    def frame(self) -> dict[str, Any]:
        """For ``assets/brain_view.js``."""
        drawn = self.drawn()
        return {"svg": drawn.svg, "sketch": drawn.sketch}

    def frame_with(self, choices: StudyChoices) -> dict[str, Any] | None:
        try:
            return replace(self, analysis=self.analysis.changed(study=choices)).frame()
        except InputError:  # The page says why, if the user does choose this.
            return None


def kept(key: Hashable, compute: Callable[[], Value]) -> Value:
    """``compute()``, once for each key."""
    with _STORE.waiting_for(key, lambda _: compute()) as job:
        return job.outcome.result()
