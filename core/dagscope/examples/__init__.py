"""Ready-made analyses."""

from typing import Any

from dagscope.analysis import Analysis, Origin
from dagscope.data import simulated_examples
from dagscope.data.reader import read
from dagscope.settings import Settings


def load(key: str, **options: Any) -> Analysis:
    origin = Origin(example=key, options=options)
    if key == "simulated-call-centre":
        data = read(simulated_examples.call_centre(), **{"transform": "sqrt", **options}).dataset
        return Analysis("Call centre (simulated)", data, Settings("cscs"), origin, simulated=True)
    simulation = simulated_examples.hippocampus()
    data = read(simulation.dataset, **options).dataset
    return Analysis(
        "Hippocampus (simulated)", data, Settings("pic"), origin, reference=simulation.truth, simulated=True
    )
