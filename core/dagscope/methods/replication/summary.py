"""What the half-samples' votes come to, in words."""

from dagscope.base.wording import counted
from dagscope.graph.result import Result
from dagscope.graph.stability import LEAST_REPLICATION, Stability
from dagscope.methods.catalogue import METHODS
from dagscope.methods.replication.halves import Splits
from dagscope.methods.replication.relearning import drawn
from dagscope.methods.replication.tally import Tally

#: With fewer people than this, there are under 35 different splits.
_FEW_PEOPLE = 8


def stability_of(result: Result, tally: Tally, splits: Splits) -> Stability:
    """The votes on the result's edges, with their summary."""
    table = tally.table(drawn(result.edges, result.variables))
    on_edges, on_arrows = tally.agreement()
    notes = []
    if tally.refusals:
        rest = f" The frequencies are of the other {tally.voters:,}." if tally.has_quorum else ""
        notes.append(refusal(tally, splits) + rest)
    if splits.unit == "domains" and splits.people < _FEW_PEOPLE:
        notes.append(f"There are few ways to split {splits.subject}, so the frequencies are coarse.")
    summary = _summary(result, tally, splits, on_edges, on_arrows)
    refused = tally.refusals.total()
    return Stability(table, splits.unit, tally.voters, refused, tuple(notes), summary, on_edges, on_arrows)


def refusal(tally: Tally, splits: Splits) -> str:
    refused = tally.refusals.total()
    return (
        f"The method refused {refused:,} of {refused + tally.voters:,} resamples of half of "
        f"{splits.subject}. The commonest reason: {tally.refusals.most_common(1)[0][0]}"
    )


def advice(result: Result, splits: Splits) -> list[str]:
    """A note on what would settle the directions, if most are open."""
    arrows, edges = int(result.edges["directed"].sum()), len(result.edges)
    if 2 * arrows >= edges:
        return []
    nouns = result.dataset.nouns
    conditions = f"conditions that each change a few of the {nouns.variable.many}"
    if len(result.dataset.domains) == 1:
        more = f"The same {nouns.variable.many} recorded under several conditions"
    elif splits.unit == "domains":
        more = f"More {nouns.domain.many}, or {conditions},"
    else:
        more = f"Longer recordings, or {conditions},"
    return [
        f"These data settle the direction of {'few' if arrows else 'none'} of the edges, so read those "
        f"without an arrow as links only. {more} could settle more, as could knowledge of what comes first."
    ]


def _summary(
    result: Result, tally: Tally, splits: Splits, on_edges: float | None, on_arrows: float | None
) -> str:
    if not tally.has_quorum:
        return "Replication could not be measured, because the method refused most half-samples."
    count = (tally.voters + tally.refusals.total()) // 2
    opening = f"In {counted(count, 'random split')} of {splits.subject}"
    if on_edges is None:
        return f"{opening}, no two halves had an edge to compare."
    said = f"{opening}, {on_edges:.0%} of one half's edges were also found in the other half"
    if METHODS[result.method].uses_column_order:
        return f"{said}; directions follow the order of the columns."
    own = drawn(result.edges, result.variables)
    kept = int((tally.as_drawn(own) >= LEAST_REPLICATION)[result.edges["directed"]].sum())
    rule = f"came back in at least {LEAST_REPLICATION:.0%} of the halves"
    if not kept:
        return f"{said}; no arrow both passed the checks on all the data and {rule}."
    if on_arrows is not None:
        said += f", and {on_arrows:.0%} of the arrows that both proposed pointed the same way"
    has = "has" if kept == 1 else "have"
    return f"{said}; {kept:,} of the graph's {counted(len(own), 'edge')} {has} an arrow that {rule}."
