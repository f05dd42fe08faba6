"""What in clean numbers can stop or mislead a method, by domain and column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.findings import DataError, Finding, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.data.dataset import Dataset

#: The share of a column's variance that others leave unexplained, if it is their sum: as computed, and as
#: written to a file.
EXACT, ROUNDED = 1e-14, 1e-7
#: The same for a copy or multiple, as correlations show it.
COPIED = 1e-11
#: Looking for such sums takes a matrix of all pairs of variables.
WIDEST_SEARCHED = 2_000
#: A weighted sum of more columns than this is no formula of the user's: the rows ran out of directions.
FEW_PARTS = 6
#: A filter leaves at least this share of the frequencies with less than this share of the mean power.
NARROWEST_BAND, EMPTY_BAND = 0.1, 1e-3
#: How many faults of one domain are looked into, and how many multiplications a report may take.
MOST_SUMS, AFFORDABLE = 8, 3e9


def require_two_variables(dataset: Dataset) -> None:
    _refuse(_single_variable(dataset))


def require_varying(dataset: Dataset) -> None:
    """Refuse a domain of one row, or a column that is constant in any domain."""
    _refuse(_constant_columns(dataset))


def require_full_rank(dataset: Dataset, method_label: str) -> None:
    """Refuse data in which some domain cannot regress each variable on all the others."""
    every = range(len(dataset.domains))
    if short := list(_short_domains(dataset, method_label)):
        # More rows would not help a filtered scan, so filtering is the cause to name.
        _refuse([*_filtered_domains(dataset, method_label, every), *short])
    require_distinct(dataset, method_label)
    _refuse(_filtered_domains(dataset, method_label, every))


def require_distinct(dataset: Dataset, method_label: str) -> None:
    """Refuse a constant column, a copy, or a sum of others. Short and filtered domains pass."""
    require_varying(dataset)
    _refuse(_dependent_columns(dataset, method_label, range(len(dataset.domains))))


def directions(dataset: Dataset) -> Ints:
    """How many independent directions each domain has: fewer than variables, if it is short or filtered."""
    return np.array([_rank(block) for block in dataset.blocks], dtype=np.int64)


def scaled_domains(dataset: Dataset) -> Iterator[Finding]:
    """Whether the data arrived with every variable scaled to unit variance in each domain."""
    if len(dataset.blocks) > 1 and dataset.sizes.min() > 2 and all(map(_is_standardised, dataset.blocks)):
        yield Finding(
            "Every variable has variance 1 in every domain, so the data was scaled domain by domain. That "
            "erases the changes that IB, MC, HSIC and PIC read direction from. Use unscaled data if you can."
        )


def _is_standardised(block: Floats) -> bool:
    variances = block[:, :20].var(axis=0)
    return any(np.allclose(variances, target, rtol=2e-3) for target in (1, 1 - 1 / len(block)))


def problems(dataset: Dataset) -> list[Finding]:
    """All that would stop some method, without running it. What stops the default one is a warning."""
    stopping, width = [*_constant_columns(dataset), *_single_variable(dataset)], len(dataset.variables)
    filtered: list[Finding] = []
    if width <= WIDEST_SEARCHED:
        # A total is there in every domain, so large data is checked in as many as take a moment.
        among = range(len(dataset.domains))[: max(1, int(AFFORDABLE / (dataset.sizes.max() * width**2)))]
        sums = list(_dependent_columns(dataset, "IB, MC, HSIC and PIC", among))
        filtered = [] if sums else list(_filtered_domains(dataset, "IB, MC and HSIC", among))
        stopping += sums
    else:
        stopping += _copied_columns(dataset)
    found = [replace(finding, rank=Rank.WARNING) for finding in (*stopping, *_repeated_domains(dataset))]
    if len(dataset.domains) > 1:
        return found + (filtered or list(_short_domains(dataset, "each of IB, MC and HSIC")))
    one_domain = Finding(
        "There is one domain. Reading direction from changes takes several; "
        "CSCS and forecasts need only one.",
        (Remedy("name a column of domains", domain=...), Remedy("cut it into windows", windows=...)),
    )
    return [one_domain, *found]


def _single_variable(dataset: Dataset) -> Iterator[Finding]:
    if len(dataset.variables) < 2:
        yield Finding(
            f"There is only one variable, “{dataset.variables[0]}”, and a graph needs two. "
            "Give each its own column of numbers."
        )


def _repeated_domains(dataset: Dataset) -> Iterator[Finding]:
    first_with: dict[bytes, int] = {}
    for e, block in enumerate(dataset.blocks):
        earlier = first_with.setdefault(block[:3].tobytes(), e)
        if earlier != e and np.array_equal(block, dataset.blocks[earlier]):
            name, original = dataset.domains[e], dataset.domains[earlier]
            yield Finding(
                f"“{name}” holds the same numbers as “{original}”.", _without_domains(dataset, [name])
            )


def _copied_columns(dataset: Dataset) -> Iterator[Finding]:
    """Exact copies, which can be found without a matrix of all pairs."""
    block = dataset.blocks[0]
    first_with: dict[bytes, str] = {}
    copies = {
        name: original
        for name, column, fixed in zip(dataset.variables, block.T, is_constant(block), strict=True)
        if not fixed and (original := first_with.setdefault(column.tobytes(), name)) != name
    }
    if copies:
        verb = "repeats" if len(copies) == 1 else "repeat"
        yield Finding(
            f"{listing(copies)} only {verb} {listing(copies.values())}"
            f"{_place(dataset, dataset.domains[:1])}. CSCS with λ > 0 can fit that.",
            (Remedy(f"leave out {listing(copies, 2)}", drop=list(copies)),),
        )


def _refuse(findings: Iterable[Finding]) -> None:
    for finding in findings:
        raise DataError(finding.text, *finding.remedies)


def is_constant(block: Floats) -> Bools:
    """For each column, whether it is the same in every row, but for rounding."""
    tolerance = 1e-13 * np.abs(block[0])
    # Two rows settle nearly every column, which spares a pass over the block.
    constant = np.abs(block[-1] - block[0]) <= tolerance
    constant[constant] = np.ptp(block[:, constant], axis=0) <= tolerance[constant]
    return constant


def _constant_columns(dataset: Dataset) -> Iterator[Finding]:
    if single := [name for name, size in zip(dataset.domains, dataset.sizes, strict=True) if size < 2]:
        text = f"There is only one row{_place(dataset, single)}, so nothing varies there."
        yield Finding(text, _without_domains(dataset, single))
        return
    constant = np.stack([is_constant(block) for block in dataset.blocks])
    alike: dict[tuple[str, ...], list[str]] = {}
    for column in np.flatnonzero(constant.any(axis=0)):
        domains = tuple(dataset.domains[e] for e in np.flatnonzero(constant[:, column]))
        alike.setdefault(domains, []).append(dataset.variables[column])
    for domains, names in alike.items():
        verb = "is" if len(names) == 1 else "are"
        yield Finding(
            f"{listing(names)} {verb} constant{_place(dataset, domains)}, which no method can fit.",
            (Remedy(f"leave out {listing(names, 2)}", drop=names), *_without_domains(dataset, domains)),
        )


def _short_domains(dataset: Dataset, methods: str) -> Iterator[Finding]:
    width, nouns = len(dataset.variables), dataset.nouns
    # One row goes to the mean, and one more leaves the last regression a residual to judge by.
    if short := [name for name, size in zip(dataset.domains, dataset.sizes, strict=True) if size < width + 2]:
        yield Finding(
            f"There are too few {nouns.row.many}{_place(dataset, short)}: {methods} needs "
            f"{nouns.row.counted(width + 2)} {nouns.domain.indefinite} for {nouns.variable.counted(width)}, "
            f"and the shortest has {dataset.sizes.min():,}. "
            f"PIC and CSCS can fit fewer {nouns.row.many} than {nouns.variable.many}.",
            (_fewer_variables(dataset), *_without_domains(dataset, short)),
        )


def _filtered_domains(dataset: Dataset, methods: str, among: Sequence[int]) -> Iterator[Finding]:
    width, variables = len(dataset.variables), dataset.nouns.variable
    ranks = {dataset.domains[e]: _rank(dataset.blocks[e]) for e in among}
    most = {
        dataset.domains[e]: min(dataset.sizes[e] - 2, np.count_nonzero(~is_constant(dataset.blocks[e])))
        for e in among
    }
    # Among a few variables, a direction is lost only to a sum, or to a very strong cause.
    if filtered := [name for name, rank in ranks.items() if FEW_PARTS < rank < most[name]]:
        fewest = min(ranks[name] for name in filtered)
        yield Finding(
            f"The {variables.counted(width)} have as few as {fewest:,} independent directions"
            f"{_place(dataset, filtered)}, as band-pass filtering leaves them. PIC and CSCS can fit that, "
            f"but {methods} cannot: use unfiltered data, or fewer than {variables.counted(fewest)}.",
            (_fewer_variables(dataset),),
        )


def _dependent_columns(dataset: Dataset, methods: str, among: Sequence[int]) -> Iterator[Finding]:
    found: dict[tuple[int, tuple[int, ...]], list[str]] = {}
    for e in among:
        for dependence in _dependences(dataset.blocks[e]):
            found.setdefault(dependence, []).append(dataset.domains[e])
    if not found and len(among) > 1:
        # Short or filtered domains each lack other directions, so together they show a sum that all share.
        pooled = np.vstack([dataset.blocks[e] - dataset.means[e] for e in among])
        found = {dependence: list(dataset.domains) for dependence in _dependences(pooled)}
    for (column, parts), domains in found.items():
        name, others = dataset.variables[column], listing(dataset.variables[j] for j in parts)
        relation = "a copy or multiple" if len(parts) == 1 else "a sum or weighted sum"
        yield Finding(
            f"“{name}” is {relation} of {others}{_place(dataset, domains)}. "
            f"CSCS with λ > 0 can fit that, but {methods} cannot.",
            (Remedy(f"leave out “{name}”", drop=[name]), *_without_domains(dataset, domains)),
        )


def _unit_columns(block: Floats) -> tuple[Ints, Floats, Floats]:
    """Which columns vary; those, centred and of length 1; and the lengths that they had."""
    kept = np.flatnonzero(~is_constant(block))
    centred = block[:, kept] - block[:, kept].mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return kept, centred / lengths, lengths


def _rank(block: Floats) -> int:
    from scipy.linalg.lapack import dpstrf

    _, unit, _ = _unit_columns(block)
    if not unit.size:
        return 0
    correlations = unit.T @ unit
    rank = int(dpstrf(correlations, tol=ROUNDED)[2])
    # Strong causes leave as little as rounding does. Only a filter also empties a band of frequencies.
    if rank < len(correlations) and not _has_empty_band(unit):
        return int(dpstrf(correlations, tol=EXACT)[2])
    return rank


def _has_empty_band(unit: Floats) -> bool:
    power = np.mean(np.abs(np.fft.rfft(unit * np.hanning(len(unit))[:, None], axis=0)) ** 2, axis=1)
    return bool(np.quantile(power, NARROWEST_BAND) < EMPTY_BAND * power.mean())


def _dependences(block: Floats) -> Iterator[tuple[int, tuple[int, ...]]]:
    """The first columns that are copies or sums of earlier ones, each with those earlier ones."""
    kept, unit, lengths = _unit_columns(block)
    correlations = unit.T @ unit
    # The ridge keeps the factorisation going past an exact dependence.
    factor = np.linalg.cholesky(correlations + 1e-12 * np.eye(len(kept)))
    explained = np.flatnonzero(np.diag(factor) ** 2 < ROUNDED)
    independent = np.ones(len(kept), bool)
    for k in explained[:MOST_SUMS]:
        earlier = np.flatnonzero(independent[:k])
        weights = np.linalg.lstsq(unit[:, earlier], unit[:, k])[0]
        unexplained = np.sum((unit[:, k] - unit[:, earlier] @ weights) ** 2)
        parts = np.abs(weights) > 1e-4 * np.abs(weights).max()
        sizes = np.abs(weights * lengths[k] / lengths[earlier])[parts]
        # Strong causes can explain as much as a rounded total or mean, but not with equal weights.
        is_plain = any(np.allclose(sizes, size, rtol=1e-2) for size in (1, 1 / len(sizes)))
        is_few = len(sizes) <= FEW_PARTS or len(explained) == 1
        if not is_plain and (not is_few or len(earlier) >= len(block) - 1):
            # The rows have run out of directions. Any column is a sum from here on, so only a copy tells.
            twins = np.argwhere(np.tril(1 - correlations**2 < COPIED, -1)[k:])
            yield from ((int(kept[k + i]), (int(kept[j]),)) for i, j in twins[:MOST_SUMS] if len(block) > 2)
            return
        if unexplained < EXACT or is_plain:
            independent[k] = False
            terms, added = earlier[parts], weights[parts] > 0
            if is_plain and added.sum() == 1 < (~added).sum():
                # One column less several others: that one is their total, and stands before its parts.
                yield int(kept[terms[added][0]]), tuple(kept[[*terms[~added], k]].tolist())
            else:
                yield int(kept[k]), tuple(kept[terms].tolist())


def _place(dataset: Dataset, domains: Sequence[str]) -> str:
    if len(dataset.domains) == 1:
        return ""
    if len(domains) == len(dataset.domains):
        return f" in every {dataset.nouns.domain.one}"
    return f" in {listing(domains, 4)}"


def _fewer_variables(dataset: Dataset) -> Remedy:
    return Remedy(f"choose fewer {dataset.nouns.variable.many}", variables=...)


def _without_domains(dataset: Dataset, domains: Sequence[str]) -> tuple[Remedy, ...]:
    rest = [name for name in dataset.domains if name not in domains]
    return (Remedy(f"leave out {listing(domains, 2)}", domains=rest),) if rest else ()
