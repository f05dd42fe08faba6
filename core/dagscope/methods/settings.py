"""Everything but the data and λ that decides a graph."""

from dataclasses import dataclass, field
from numbers import Integral

from dagscope.base.errors import InputError
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.catalogue import METHODS
from dagscope.methods.options import REPLICATION_OPTIONS, MethodOptions


@dataclass(frozen=True)
class Settings(MethodOptions):
    """A method and its options. Hashable, so it is a cache key.

    ``method`` is a key of ``METHODS``, ``knowledge`` is what the graph must obey, and ``seed`` fixes the
    random starts and the half-samples. ``MethodOptions`` describes the rest.
    """

    method: str
    knowledge: Knowledge = field(default_factory=Knowledge)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}.")
        if not isinstance(self.knowledge, Knowledge):
            raise InputError("knowledge must be a dagscope.Knowledge. read_knowledge makes one from a file.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed!r}.")
        super().__post_init__()
        for name in self.changed_options():
            if name not in (*METHODS[self.method].options, *REPLICATION_OPTIONS):
                takers = ", ".join(key for key, method in METHODS.items() if name in method.options)
                raise InputError(f"The method {self.method} has no option {name}. It is for {takers}.")

    @property
    def replicates(self) -> bool:
        """Whether the graph is also learned from half-samples, and its arrows must come back in them."""
        return METHODS[self.method].replicates if self.arrows == "auto" else self.arrows == "replicated"

    @property
    def arrow_meaning(self) -> str:
        """What an arrow does and does not say, as a sentence."""
        method = METHODS[self.method]
        if method.uses_column_order:
            return "Each arrow runs from an earlier column to a later one that it predicts."
        if self.replicates:
            return (
                f"An arrow is a direction that {method.label} favours and that comes back in halves of the "
                "data. A line without an arrow is a link whose direction the data does not settle."
            )
        return f"Each arrow is {method.label}'s best guess at a direction, not yet checked for replication."

    def for_method(self, method: str) -> "Settings":
        """The same knowledge and seed, and those of the options that the other method has."""
        taken = (*METHODS[method].options, *REPLICATION_OPTIONS)
        kept = {name: value for name, value in self.changed_options().items() if name in taken}
        return Settings(method, knowledge=self.knowledge, seed=self.seed, **kept)
