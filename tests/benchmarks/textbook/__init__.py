"""Models in the styles of several fields' textbooks, with simulated data. Each is a function of a generator."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class Case:
    model: str
    data: Mapping
    monitor: str
    inits: Mapping = field(default_factory=dict)
    for_jags: Mapping[str, str] = field(default_factory=dict)  # replacements in the text
    jags_data: Mapping = field(default_factory=dict)
    jags_inits: Mapping | None = None
