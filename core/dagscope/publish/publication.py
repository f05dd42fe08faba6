"""What every export is made from: the graph, its layout and its tables, each computed when first needed."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from dagscope.analysis.document import Analysis
from dagscope.analysis.edits import version_of, with_graph
from dagscope.analysis.study_choices import Picture
from dagscope.base.errors import InputError
from dagscope.base.findings import as_keyword
from dagscope.base.wording import counted, listing
from dagscope.data.transforms import TRANSFORMS
from dagscope.drawing.placing import Positions, layout
from dagscope.graph.knowledge import Knowledge
from dagscope.graph.result import Result
from dagscope.graph.stability import Stability
from dagscope.inference.association import Association
from dagscope.methods.catalogue import METHODS
from dagscope.methods.options import OPTIONS
from dagscope.publish.brain.pictures import chosen_picture, draw
from dagscope.publish.saved import saved_bytes
from dagscope.publish.study import examined, scene_of
from dagscope.publish.svg import figure
from dagscope.publish.views import Shown, shown_by

MOST_LISTED = 100
FAINT = "#d0d4da"
#: The reader's options that a note or another fact tells of, or that change no number.
_TOLD_ELSEWHERE = ("transform", "merge", "rename")


@dataclass(frozen=True, eq=False)
class Publication:
    """An analysis and its graph. ``drawn`` is the layout on screen, where there is one."""

    analysis: Analysis
    result: Result
    stability: Stability | None = None
    drawn: Positions = field(default_factory=dict)

    @cached_property
    def _layout(self) -> Positions:
        return self.analysis.layout or layout(self.result)

    @cached_property
    def positions(self) -> Positions:
        places = self.drawn or self._layout
        moved = self.analysis.positions
        nodes = [*self.result.order, *(name for name in self.result.hidden_names if name in moved)]
        return {name: moved[name] if name in moved else places[name] for name in nodes}

    @cached_property
    def shown(self) -> Shown:
        return shown_by(self.analysis, self.result)

    @cached_property
    def viewed(self) -> Result:
        """The graph with the weights of the analysis's view."""
        return self.result if self.shown.overall else replace(self.result, edges=self.edges())

    @property
    def resampling(self) -> Stability | None:
        return self.stability or self.result.replication

    @cached_property
    def tested(self) -> Association | None:
        """The analysis's test. One that cannot be made, as the Study page says, holds up no other export."""
        with suppress(InputError):
            return examined(self.analysis, self.result)
        return None

    @property
    def region(self) -> str | None:
        """The picked variable, or the picked edge's source."""
        focus = self.analysis.focus
        return focus.edge.source if focus.edge else focus.variable

    @property
    def is_diagram(self) -> bool:
        return chosen_picture(self.result.dataset, self.analysis.study, diagram=True) == Picture.DIAGRAM

    def test(self) -> Association:
        if (tested := self.tested or examined(self.analysis, self.result)) is None:
            raise InputError("This file needs a test. Name a column of the participants table to test.")
        return tested

    def edges(self) -> pd.DataFrame:
        """The view's edge table, with each edge's frequencies where ``stability`` was given."""
        edges = self.shown.edges
        if self.stability is not None:
            edges = edges.merge(self.stability.edges.drop(columns="in_graph"), how="left")
        return edges if self.shown.overall else edges.assign(weights_of=self.shown.label)

    def figure(self, most_edges: int | None = None) -> str:
        """The view as an SVG."""
        shown = self.shown
        if not self.is_diagram:
            return self.picture(shown)
        result = self.result if self.analysis.view.hidden_causes else replace(self.result, hidden=None)
        caption = "" if shown.overall else f"Weights: {shown.label}. Grey edges are not clear."
        return figure(result, self.positions, shown.drawn(FAINT).iloc[:most_edges], caption=caption)

    def picture(self, subject: Association | Shown) -> str:
        """A test or a view in the analysis's picture of regions, as an SVG."""
        choices = self.analysis.study
        picture = chosen_picture(self.result.dataset, choices, diagram=False)
        return draw(scene_of(self.analysis, self.result, subject), picture, choices, self.region)

    def saved(self) -> bytes:
        """The analysis with this graph in it."""
        if self.analysis.graph is self.result:
            return saved_bytes(self.analysis)
        return saved_bytes(with_graph(self.analysis, self.result, self._layout))

    def all_parameters(self) -> pd.DataFrame:
        """Weights, noise variances and levels in one table. Only a weight has a source."""
        fitted = self.result.parameters
        parts = {"weight": fitted.weights, "noise variance": fitted.noise, "level": fitted.levels}
        names = {"variable": "target", "weight": "estimate", "variance": "estimate", "level": "estimate"}
        table = pd.concat(part.rename(columns=names).assign(parameter=kind) for kind, part in parts.items())
        return table[["domain", "parameter", "source", "target", "estimate", "standard_error"]]

    def sheets(self) -> dict[str, pd.DataFrame]:
        about = [*self.facts().items(), *(("Note", note) for note in self.notes())]
        return {
            "Edges": self.edges(),
            **({"Tests": self.tested.ranked()} if self.tested else {}),
            "Weights by domain": self.result.parameters.weights,
            "Noise by domain": self.result.parameters.noise,
            "Levels by domain": self.result.parameters.levels,
            **({"Stability": self.resampling.edges} if self.resampling else {}),
            "About": pd.DataFrame(about, columns=["what", "value"]),
        }

    def facts(self) -> dict[str, str]:
        """What a reader needs to know of how the graph was made."""
        analysis, dataset = self.analysis, self.result.given
        settings, method = analysis.settings, METHODS[self.result.method]
        facts = {
            "Data": analysis.heading,
            "Size": replace(dataset, transform="none").headline,
            **_reading_facts(analysis),
            "Left out": listing(analysis.left_out, MOST_LISTED),
            "Transform": "" if dataset.transform == "none" else TRANSFORMS[dataset.transform].label,
            "Method": f"{method.label}. {method.summary}",
            "λ": self._lambda_fact(),
            **{
                OPTIONS[name].label: OPTIONS[name].choices[value]
                for name, value in settings.changed_options().items()
            },
            "Knowledge": _described(settings.knowledge),
            **self._view_facts(),
            "Test": " ".join([self.tested.summary, *self.tested.notes]) if self.tested else "",
            "Stability": self._resampling_fact(),
            "Made with": f"dagscope {version_of(analysis, self.result)}, seed {settings.seed}",
        }
        return {what: value for what, value in facts.items() if value}

    def notes(self) -> tuple[str, ...]:
        """The reader's, the method's and those of resampling."""
        resampling = self.stability.notes if self.stability else ()
        # A result of ``learn`` repeats the reader's notes, with their remedies after them.
        own = [note for note in self.result.notes if not note.startswith(self.analysis.notes)]
        return tuple(dict.fromkeys([*self.analysis.notes, *own, *resampling]))

    def _lambda_fact(self) -> str:
        if self.result.lam is None:
            return ""
        chooser = "the method's choice" if self.analysis.lam is None else "set by hand"
        return f"{self.result.lam:.6g}, {chooser}"

    def _resampling_fact(self) -> str:
        found, nouns = self.resampling, self.analysis.data.nouns
        if not (found and found.resamples):
            return ""
        dataset = self.result.dataset
        # A person's runs stay together.
        wholes = nouns.domain.many if len(set(dataset.people)) == len(dataset.domains) else "people"
        halved = f"{nouns.row.many}, in blocks" if found.unit == "rows" else wholes
        return f"{found.resamples:,} resamples of half of the {halved}"

    def _view_facts(self) -> dict[str, str]:
        if self.shown.groups is None:
            return {} if self.shown.overall else {"Edge weights": self.shown.label}
        first, second = (listing(group, len(group)) for group in self.shown.groups)
        return {"Edge weights": "Group A less group B", "Group A": first, "Group B": second}


def _reading_facts(analysis: Analysis) -> dict[str, str]:
    """The user's own choices, of which the reader makes no note."""
    nouns = analysis.data.nouns
    headings = {
        "drop": f"{nouns.variable.many.capitalize()} left out",
        "variables": f"Only the {nouns.variable.many}",
        "domains": f"Only the {nouns.domain.many}",
    }
    chosen: dict[str, list[str]] = {}
    for options in (analysis.origin.prepared_by or {}, analysis.origin.all_options):
        for option, value in options.items():
            if value is None or option in _TOLD_ELSEWHERE:
                continue
            if option in headings:
                names = [value] if isinstance(value, str) else value
                chosen.setdefault(headings[option], []).append(listing(names, MOST_LISTED))
            else:
                chosen.setdefault("Read with", []).append(as_keyword(option, value))
    return {what: ("; " if what == "Read with" else "; then ").join(parts) for what, parts in chosen.items()}


def _described(knowledge: Knowledge) -> str:
    parts = {
        "tier": knowledge.tiers,
        "forbidden edge": knowledge.forbidden,
        "required edge": knowledge.required,
    }
    return ", ".join(counted(len(part), noun) for noun, part in parts.items() if part)
