"""A model's data and initial values, in the formats that people bring. See docs/model-data.md."""

from samplers.language.data.merging import merge
from samplers.language.data.reading import read_data, read_sets
from samplers.language.data.variables import Data

__all__ = ["Data", "merge", "read_data", "read_sets"]
