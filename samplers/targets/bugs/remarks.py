"""What translation comes across, and only a later stage can judge."""

from dataclasses import dataclass, field

from samplers.language.syntax import Variable
from samplers.tape.nodes import Nodes


@dataclass(frozen=True)
class SampledIndex:
    """Nodes that index one axis of a variable, and are not fixed by the data."""

    variable: Variable
    nodes: Nodes
    size: int


@dataclass
class Remarks:
    indices: list[SampledIndex] = field(default_factory=list)
    # Arithmetic on data that gave infinity or NaN, by the node of its result. It may be harmless, as in 0 * log(0).
    non_finite: dict[int, str] = field(default_factory=dict)
