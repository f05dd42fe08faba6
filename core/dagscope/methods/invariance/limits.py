"""The largest problems that IB, MC, HSIC and the baselines take on."""

from dagscope.base.errors import InputError
from dagscope.data.dataset import Dataset
from dagscope.methods.catalogue import METHODS
from dagscope.methods.settings import Settings

#: Their time grows with at least the fourth power of the variables.
MAX_VARIABLES = 200
MAX_EXHAUSTIVE = 8
#: MC and HSIC hold a number for each pair of domains, and exhaustive search one for each module too.
MAX_PAIRED_DOMAINS = 3000
MAX_EXHAUSTIVE_CELLS = 50_000_000


def require_within_limits(settings: Settings, dataset: Dataset) -> None:
    """Refuse a problem that is too large, before any work. After a start, its parts are checked later."""
    label, nouns = METHODS[settings.method].label, dataset.nouns
    variables, domains = len(dataset.variables), len(dataset.domains)
    if variables > MAX_VARIABLES:
        raise InputError(
            f"{label} takes up to {MAX_VARIABLES} {nouns.variable.many}, and the data has {variables:,}. "
            "Choose fewer, or use PIC or CSCS."
        )
    if settings.method in ("mc", "hsic") and domains > MAX_PAIRED_DOMAINS:
        raise InputError(
            f"{label} compares every pair of {nouns.domain.many}, so it takes up to {MAX_PAIRED_DOMAINS:,} "
            f"of them, and the data has {domains:,}. Choose fewer, or use PIC or IB."
        )
    if settings.start == "none":
        require_searchable(settings, variables, domains)


def require_searchable(settings: Settings, variables: int, domains: int) -> None:
    """``variables`` are those that one search must order."""
    if settings.search != "exhaustive":
        return
    if variables > MAX_EXHAUSTIVE:
        raise InputError(
            f"Exhaustive search orders up to {MAX_EXHAUSTIVE} variables, and here there are {variables} to "
            "order. Use the greedy search, or choose fewer variables."
        )
    most = int((MAX_EXHAUSTIVE_CELLS / (variables * 2 ** (variables - 1))) ** 0.5)
    if settings.method != "ib" and domains > most:
        raise InputError(
            f"Exhaustive search of {variables} variables takes up to {most:,} domains, and the data has "
            f"{domains:,}. Use the greedy search."
        )
