"""Whether an edge gets an arrow: the evidence against its best rival, kind by kind, and what of it counts."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from dagscope.methods.pic.checks import Check
from dagscope.methods.pic.gaps import overprice
from dagscope.methods.pic.misfit import MISFIT_BY_CHANCE, Misfits
from dagscope.methods.pic.records import leads_without_error
from dagscope.methods.pic.reversal import Reversals, Rivals
from dagscope.methods.pic.score import Score
from dagscope.methods.pic.search import TOLERANCE, Graph, Search
from dagscope.methods.pic.sets import members

#: Log likelihood ratios. On Kass and Raftery's scale, 3 is strong evidence and 5 very strong.
LEAST_MARGIN, CLEARLY_AGAINST = 3.0, 5.0
#: A normal residual's shape term is exponential with mean 1, so it passes this once in 150.
_SHAPE_BY_CHANCE = 5.0
#: As ``Misfits.tails``. A normal variable that is cut off at its mean has 1.4, and an exponential one 4.
_TAILS_BY_SELECTION = 2.0

STRUCTURE, MEANS, SHAPE = "the graph around it", "shifting means", "shape of the residuals"
#: Why a kind of evidence is set aside, which can leave an edge without an arrow.
COARSE = "a column has few values or a point mass"
MISFIT = "the relation is curved or its scatter uneven"
BENT = "a curved relation the other way fits better"
LONE = "selected rows, or errors in a record, would look the same"
NOISY = "a cause recorded with error would look the same"
UNJOINED = "pairs without an edge are not independent"
EQUIVALENT, UNUSED = "an equivalent graph reverses the edge", "these data cannot give it"
#: Why else an edge has no arrow.
WEAK, CONFLICT = "too little evidence", "kinds of evidence disagree"
LOST_AT_FINE_LAMBDA = "the direction does not hold at a smaller λ"


class Testimony(NamedTuple):
    """One kind of evidence: its log likelihood ratio for the arrow, and why it does not count, if so."""

    evidence: str
    support: float
    set_aside: str = ""

    def spoiled(self, flaw: str) -> "Testimony":
        return self._replace(set_aside=self.set_aside or flaw)


class Verdict(NamedTuple):
    """``evidence`` names what directs an arrow, and ``doubt`` why there is none. One of them is empty."""

    margin: float
    evidence: str
    doubt: str
    account: tuple[Testimony, ...] = ()


KNOWN = Verdict(np.inf, "background knowledge", "")


class Contest(NamedTuple):
    """An edge against its best rival."""

    #: The score that the rival loses.
    lead: float
    #: Each variable whose parents differ, with ours and the rival's as bit masks.
    differences: list[tuple[int, int, int]]
    #: Whether some equivalent graph reverses the edge.
    reversible: bool

    def extra_edges(self) -> int:
        """How many more the rival has."""
        return sum(theirs.bit_count() - ours.bit_count() for _, ours, theirs in self.differences)

    def is_level(self) -> bool:
        """Whether the rival joins the same pairs."""
        changed = sum((ours ^ theirs).bit_count() for _, ours, theirs in self.differences)
        return changed == 2 * len(self.turned())

    def turned(self) -> list[tuple[int, int, int]]:
        """Each edge that the rival reverses: its parent, its child, and all the child's parents."""
        theirs = {v: parents for v, _, parents in self.differences}
        return [
            (parent, child, ours)
            for child, ours, _ in self.differences
            for parent in members(ours)
            if theirs.get(parent, 0) >> child & 1
        ]


class Contested(NamedTuple):
    """The best graph at one λ, and each edge's contest: None for one that the knowledge directs."""

    graph: Graph
    contests: dict[tuple[int, int], Contest | None]

    @classmethod
    def of(cls, search: Search, graph: Graph, rivals: Rivals) -> "Contested":
        reversals, found = Reversals(search, graph), dict.fromkeys(graph.edges())
        for edge, rival in rivals.items():
            lead = max(graph.score - rival.score, 0.0)
            found[edge] = Contest(lead, graph.differences(rival), reversals.is_reversible(*edge))
        return cls(graph, found)


class Judge:
    """Gives the verdicts on one graph's edges. Threads may share it.

    ``independent`` is whether the pairs without an edge may be taken for independent.
    """

    def __init__(self, score: Score, found: Contested, independent: bool, checks: Collection[Check]) -> None:
        self._score, self._checks, self._misfits = score, checks, Misfits(score.moments)
        self.graph, self.contests = found
        self._independent = independent or Check.UNJOINED not in checks
        self._overprice = overprice(score, self.graph) if Check.DENSE in checks else 0.0
        self._verdicts: dict[tuple[int, int], Verdict] = {}

    def verdict(self, edge: tuple[int, int]) -> Verdict:
        """An arrow needs a margin from the evidence that counts, and none of that clearly against it."""
        if edge not in self._verdicts:
            contest = self.contests[edge]
            self._verdicts[edge] = KNOWN if contest is None else self._tried(edge, contest)
        return self._verdicts[edge]

    def lead(self, edge: tuple[int, int]) -> float:
        """Over its rival, in all the evidence, whether it counts or not. 0 if the graph lacks the edge."""
        if edge not in self.contests:
            return 0.0
        contest = self.contests[edge]
        return np.inf if contest is None else max(self._repriced(contest), 0.0)

    def _repriced(self, contest: Contest) -> float:
        return contest.lead - self._overprice * max(contest.extra_edges(), 0)

    def _tried(self, edge: tuple[int, int], contest: Contest) -> Verdict:
        changes, means, shape = details = self._details(contest)
        verdict = self._weighed(contest, details)
        if verdict.doubt:
            return verdict
        # These checks are slow, so each is made only where the arrow hangs on the evidence that it guards.
        shapeless = self._weighed(contest, [changes, means, shape.spoiled(BENT)])
        if shapeless.doubt and Check.BENT_RIVAL in self._checks and self._bends_back(contest):
            return shapeless
        shapeless = self._weighed(contest, [changes, means, shape.spoiled(LONE)])
        if shapeless.doubt and Check.LONE_SHAPE in self._checks and self._is_lone_shape(edge[0], contest):
            return shapeless
        changeless = self._weighed(contest, [changes.spoiled(NOISY), means.spoiled(NOISY), shape])
        if changeless.doubt and Check.NOISY_RECORD in self._checks and self._turns_without_error(*edge):
            return changeless
        return verdict

    def _details(self, contest: Contest) -> list[Testimony]:
        """The kinds of evidence that rest on the model's details: changes, means and shape."""
        score, trust = self._score, self._score.trust
        gained, noise, weights = np.zeros(3), 0.0, 0.0
        for v, ours, theirs in contest.differences:
            gained += np.subtract(score.parts(v, ours), score.parts(v, theirs))[1:]
            terms = score.terms(v, ours)
            noise, weights = max(noise, terms.noise_change), max(weights, terms.weight_change)
        # The wrong direction makes both seem to change, so name the one that changes in the right direction.
        changes = "changing weights" if weights > noise else "changing noise"
        several = len(score.moments.sizes) > 1
        trusted = (trust.changes, trust.means, trust.shape) if several else (0.0, 0.0, trust.shape)
        turned = contest.turned()
        coarse = any(trust.coarse & (1 << parent | 1 << child) for parent, child, _ in turned)
        misfits = [self._misfits.straight(*edge) for edge in turned if Check.MISFIT in self._checks]
        misfit = sum(one for one in misfits if one > MISFIT_BY_CHANCE)
        details = []
        for kind, support, weight in zip((changes, MEANS, SHAPE), gained.tolist(), trusted, strict=True):
            if not weight:
                flaw = UNUSED
            elif coarse:
                flaw = COARSE
            else:
                flaw = MISFIT if abs(support) < weight * misfit else ""
            details.append(Testimony(kind, support, flaw))
        return details

    def _weighed(self, contest: Contest, details: list[Testimony]) -> Verdict:
        account = self._structure(contest, details), *details
        counting = [one for one in account if not one.set_aside]
        margin = min(max(sum(map(_support, counting)), 0.0), contest.lead)
        if margin < LEAST_MARGIN:
            flawed = [one for one in account if one.set_aside not in ("", UNUSED, EQUIVALENT)]
            spoiled = flawed and (contest.lead >= LEAST_MARGIN or flawed[-1].set_aside == COARSE)
            return Verdict(margin, "", max(flawed, key=_support).set_aside if spoiled else WEAK, account)
        if Check.CONFLICT in self._checks and self._is_contradicted(contest, details):
            return Verdict(margin, "", CONFLICT, account)
        return Verdict(margin, max(counting, key=_support).evidence, "", account)

    def _structure(self, contest: Contest, details: list[Testimony]) -> Testimony:
        """What is left of the lead without the details: a better fit, or fewer edges."""
        support = self._repriced(contest) - sum(map(_support, details))
        if support <= TOLERANCE:
            return Testimony(STRUCTURE, support)
        # The equivalent graph may have lost to this rival by nothing but the evidence that is set aside.
        if contest.reversible and any(one.set_aside not in ("", UNUSED) for one in details):
            return Testimony(STRUCTURE, support, EQUIVALENT)
        return Testimony(STRUCTURE, support, "" if self._independent else UNJOINED)

    def _is_contradicted(self, contest: Contest, details: list[Testimony]) -> bool:
        """Only a rival that joins the same pairs can contradict: each edge pays for its own changes."""
        if not contest.is_level():
            return False
        changes, *others = (0.0 if one.set_aside else -one.support for one in details)
        if max(others) >= CLEARLY_AGAINST:
            return True
        # With heavy tails, variances seem to change by chance.
        tails = (self._misfits.tails(v, ours) for v, ours, _ in contest.differences)
        return changes >= CLEARLY_AGAINST and changes >= CLEARLY_AGAINST * max(tails)

    def _bends_back(self, contest: Contest) -> bool:
        """Whether the rival, if its edges could bend, would explain most of what ours leave unexplained."""
        turned = contest.turned()
        ours = sum(self._misfits.straight(*edge) for edge in turned)
        if ours <= 0:
            return False
        bent, fanning = np.sum([self._misfits.bent_back(*edge) for edge in turned], axis=0)
        # A fan is close to the reverse of any skewed line, so it is tried only against a line that fails.
        may_fan = ours > MISFIT_BY_CHANCE and contest.is_level()
        return bool(bent < ours / 2 or (may_fan and fanning < max(ours / 2, MISFIT_BY_CHANCE)))

    def _is_lone_shape(self, parent: int, contest: Contest) -> bool:
        """Whether at most one of the residuals at stake is not normal, and a fault could have made it so.

        An error can give an effect's any shape. Selection can shape a cause's, but leaves no heavy tails.
        """
        causes = {parent, *members(self.graph.ancestors[parent])}
        at_stake = causes.union(v for v, _, _ in contest.differences)
        parents = {v: self.graph.families[v].parents for v in at_stake}
        shaped = [v for v in at_stake if self._score.terms(v, parents[v]).shape > _SHAPE_BY_CHANCE]
        if len(shaped) > 1:
            return False
        return not any(self._misfits.tails(v, parents[v]) > _TAILS_BY_SELECTION for v in causes & set(shaped))

    def _turns_without_error(self, parent: int, child: int) -> bool:
        """Whether changes and means favour the reverse, if the child's noise is an error in its record."""
        recorded, left = leads_without_error(self._score, parent, child, self.graph.families[child].parents)
        return recorded >= LEAST_MARGIN and left < 0


def _support(testimony: Testimony) -> float:
    return testimony.support
