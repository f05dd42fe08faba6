"""PIC's checks by name. Each guards one kind of evidence against data that would mislead it."""

from enum import StrEnum


class Check(StrEnum):
    """Every check always runs. The ablation benchmark alone leaves one out, to show what it is for."""

    #: A wild cell in a cause looks like heavy-tailed noise of an effect, and like a change in its domain.
    GLITCHES = "glitches"
    #: A row that is far out in many variables, as in a motion spike, joins them all.
    SPIKES = "spikes"
    #: A hidden cause of many variables joins them all, and turns their arrows.
    HIDDEN = "hidden causes"
    #: A column with few values or a point mass is not normal, and its spread follows its mean, whatever
    #: causes it.
    COARSE = "coarse columns"
    #: A variable that was centred or scaled in each domain seems never to change, as a cause might.
    PREPARED = "earlier preparation"
    #: The shape of normal residuals is chance, and would only add noise.
    NORMAL = "normal residuals"
    #: Shape tells direction only if the residuals are independent.
    DEPENDENT = "dependent residuals"
    #: Means that all shift together are no independent changes.
    SHARED_SHIFTS = "shared shifts"
    #: An offset in a cause's record looks exactly like a shift in an effect.
    OFFSETS = "offsets"
    #: A factor on all of a domain's variances is no independent change.
    COMMON_GAIN = "common gain"
    #: A gain on one variable's record changes its noise and its weights in step.
    OWN_GAINS = "own gains"
    #: Where neither direction fits, as with a curved relation, the less bad one need not be the true one.
    MISFIT = "misfit"
    #: A curve, a fan or an effect on a distorted scale looks like a line the other way, from a skewed cause.
    BENT_RIVAL = "bent rival"
    #: A single residual that is not normal is also what the reverse edge gives with one fault:
    #: rows that were selected by its effect, or an error in its cause's record that is not normal.
    LONE_SHAPE = "lone shape"
    #: A cause that is recorded with a steady error looks like an effect with steady noise.
    NOISY_RECORD = "noisy record"
    #: Where few pairs lack an edge, one that does is likelier a coincidence.
    DENSE = "dense graph"
    #: Where pairs without an edge depend on each other all the same, a missing edge shows no independence.
    UNJOINED = "unjoined pairs"
    #: Kinds of evidence that clearly disagree cannot all be valid.
    CONFLICT = "conflict"
    #: A wrong order can weaken a true edge until λ drops it, and so win its price. That is the user's taste
    #: for few edges, and no evidence of direction.
    FINE_LAMBDA = "fine λ"


ALL_CHECKS = frozenset(Check)
