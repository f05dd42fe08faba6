"""The clean numbers that every method reads, and their moments."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.errors import InputError
from dagscope.base.wording import listing
from dagscope.data.nouns import Nouns
from dagscope.data.transforms import TRANSFORMS

#: The fact that says whose recording a domain is. Domains of one person are not independent.
PERSON = "person"


@dataclass(frozen=True, eq=False)
class Dataset:
    """The same variables, recorded in one or more domains. Never changed once made.

    Parameters
    ----------
    variables, domains
        Their names.
    blocks
        For each domain, its finite rows x variables.
    transform
        What has already been applied to them, so that forecasts can be reported in the original units.
    row_labels
        For each domain, its rows' dates or times, where the source had them.
    constants
        The (position, name, value) of each column of a one-domain table that was set aside as constant.
    row_numbers
        Each row's place in its recording, rising, with a jump where rows were left out. None for no jump.
    variable_facts
        What else is known, such as a region's network: a row for each variable, and a column for each fact.
    domain_facts
        The same for each domain, such as its ``PERSON``, group or age.
    nouns
        The user's words for variables, rows and domains, which notes and reports use.
    """

    variables: tuple[str, ...]
    domains: tuple[str, ...]
    blocks: tuple[Floats, ...]
    transform: str = "none"
    row_labels: tuple[pd.Index, ...] | None = None
    constants: tuple[tuple[int, str, float], ...] = ()
    row_numbers: tuple[Ints, ...] | None = None
    variable_facts: pd.DataFrame | None = None
    domain_facts: pd.DataFrame | None = None
    nouns: Nouns = field(default_factory=Nouns)

    def __post_init__(self) -> None:
        _require_names(self.variables, "variable")
        _require_names(self.domains, "domain")
        if self.transform not in TRANSFORMS:
            raise InputError(f"There is no transform {self.transform!r}.")
        if len(self.blocks) != len(self.domains):
            raise InputError(f"There are {len(self.domains):,} domains, but {len(self.blocks):,} blocks.")
        object.__setattr__(self, "blocks", tuple(np.asarray(block, dtype=float) for block in self.blocks))
        for name, block in zip(self.domains, self.blocks, strict=True):
            if block.ndim != 2 or not len(block) or block.shape[1] != len(self.variables):
                raise InputError(
                    f"“{name}” must hold rows of {len(self.variables):,} numbers, "
                    f"but has the shape {block.shape}."
                )
            if not np.isfinite(block).all():
                raise InputError(f"“{name}” has missing or infinite values. dagscope.read deals with those.")
        for by_row in (self.row_labels, self.row_numbers):
            if by_row is not None and list(map(len, by_row)) != self.sizes.tolist():
                raise InputError("Row labels and row numbers must come one to a row, in every domain.")
        if any((np.diff(numbers) < 1).any() for numbers in self.row_numbers or ()):
            raise InputError("Row numbers must rise within each domain.")
        for facts, names in ((self.variable_facts, self.variables), (self.domain_facts, self.domains)):
            if facts is not None and facts.index.tolist() != list(names):
                raise InputError("A table of facts must have the names that it describes as its index.")

    @cached_property
    def sizes(self) -> Ints:
        return np.array([len(block) for block in self.blocks], dtype=np.int64)

    @cached_property
    def means(self) -> Floats:
        """Shape (domains, variables)."""
        return np.stack([block.mean(axis=0) for block in self.blocks])

    @cached_property
    def variances(self) -> Floats:
        """Shape (domains, variables), with divisor n."""
        return np.stack([block.var(axis=0) for block in self.blocks])

    @cached_property
    def covariances(self) -> Floats:
        """Shape (domains, variables, variables), about each domain's own mean, with divisor n."""
        width = len(self.variables)
        covariances = np.empty((len(self.blocks), width, width))
        for covariance, block, mean in zip(covariances, self.blocks, self.means, strict=True):
            centred = block - mean
            np.divide(centred.T @ centred, len(block), out=covariance)
        return covariances

    @cached_property
    def pooled_deviation(self) -> Floats:
        """Each variable's standard deviation within domains: one scale for all, which keeps the changes."""
        return np.sqrt(np.average(self.variances, axis=0, weights=self.sizes))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal contents: the key under which results are cached."""
        labels = [list(map(str, index)) for index in self.row_labels or ()]
        header = (self.variables, self.domains, self.transform, self.sizes.tolist(), labels, self.constants)
        facts = [
            None if table is None else table.to_csv() for table in (self.variable_facts, self.domain_facts)
        ]
        digest = hashlib.sha256(repr((header, facts)).encode())
        for e, block in enumerate(self.blocks):
            digest.update(np.ascontiguousarray(block).data)
            digest.update(np.diff(self.numbers_of_rows(e)).tobytes())
        return digest.hexdigest()

    @property
    def headline(self) -> str:
        """The data's size in one line."""
        sizes, nouns = self.sizes, self.nouns
        text = f"{nouns.variable.counted(len(self.variables))}, {nouns.row.counted(int(sizes.sum()))}"
        if len(sizes) > 1:
            each = f"{sizes.min():,} to {sizes.max():,}" if sizes.min() < sizes.max() else f"{sizes.min():,}"
            text += f" in {nouns.domain.counted(len(sizes))}, with {each} each"
        return text if self.transform == "none" else f"{text}, as {TRANSFORMS[self.transform].label}"

    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self.blocks)

    @cached_property
    def people(self) -> tuple[str, ...]:
        """Whose recording each domain is. Where that is not known, each is a person of its own."""
        if self.domain_facts is None or PERSON not in self.domain_facts:
            return self.domains
        owners = zip(self.domain_facts[PERSON], self.domains, strict=True)
        return tuple(domain if pd.isna(person) else str(person) for person, domain in owners)

    def numbers_of_rows(self, domain: int) -> Ints:
        if self.row_numbers is None:
            return np.arange(len(self.blocks[domain]), dtype=np.int64)
        return np.asarray(self.row_numbers[domain], dtype=np.int64)

    def unbroken(self, domain: int, steps: int = 1) -> Bools:
        """For each row of a domain, whether the ``steps`` rows before it were recorded just before it."""
        numbers = self.numbers_of_rows(domain)
        follows = np.zeros(len(numbers), dtype=bool)
        follows[steps:] = numbers[steps:] - numbers[: max(len(numbers) - steps, 0)] == steps
        return follows

    def keep_rows(self, kept: Sequence[Bools]) -> "Dataset":
        """Only the rows that each domain's mask marks. The gaps that this leaves are remembered."""
        return replace(
            self,
            blocks=tuple(block[mask] for block, mask in zip(self.blocks, kept, strict=True)),
            row_labels=self.row_labels and tuple(self.row_labels[e][mask] for e, mask in enumerate(kept)),
            row_numbers=tuple(self.numbers_of_rows(e)[mask] for e, mask in enumerate(kept)),
        )

    def select(
        self, *, variables: Sequence[str] | None = None, domains: Sequence[str] | None = None
    ) -> "Dataset":
        """Keep the named variables and domains, in the order given."""
        selected = self
        if domains is not None:
            kept = positions(domains, self.domains, "domain")
            selected = replace(
                selected,
                domains=tuple(domains),
                blocks=tuple(self.blocks[e] for e in kept),
                row_labels=self.row_labels and tuple(self.row_labels[e] for e in kept),
                row_numbers=self.row_numbers and tuple(self.row_numbers[e] for e in kept),
                domain_facts=_facts_of(self.domain_facts, domains),
            )
        if variables is not None:
            columns = positions(variables, self.variables, "variable")
            blocks = tuple(block.take(columns, axis=1) for block in selected.blocks)
            selected = replace(
                selected,
                variables=tuple(variables),
                blocks=blocks,
                constants=(),
                variable_facts=_facts_of(self.variable_facts, variables),
            )
        return selected

    def with_constants(self) -> "Dataset":
        """The constant columns put back: a graph has no use for them, but a day's intervals count them."""
        if not self.constants:
            return self
        variables, (block,) = list(self.variables), self.blocks
        for position, name, value in sorted(self.constants):
            variables.insert(position, name)
            block = np.insert(block, position, value, axis=1)
        return replace(
            self,
            variables=tuple(variables),
            blocks=(block,),
            constants=(),
            variable_facts=_facts_of(self.variable_facts, variables),
        )


def _require_names(names: Sequence[str], kind: str) -> None:
    if not len(names) or not all(isinstance(name, str) for name in names):
        raise InputError(f"The data needs at least one {kind}, and text for each one's name.")
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"More than one {kind} is called {listing(repeated)}.")


def _facts_of(facts: pd.DataFrame | None, names: Sequence[str]) -> pd.DataFrame | None:
    return None if facts is None else facts.reindex(list(names))


def positions(wanted: Iterable[str], names: Sequence[str], kind: str = "variable") -> list[int]:
    """Where each wanted name stands among ``names``."""
    position = {name: index for index, name in enumerate(names)}
    try:
        return [position[name] for name in wanted]
    except KeyError as missing:
        raise InputError(f"The data has no {kind} named {missing}.") from None
