"""Chain files: reading them, following them as they grow, and writing CSV."""

from samplers.formats.export import write_csv, write_summary_csv
from samplers.formats.imported import Imported
from samplers.formats.reading import read_chains

__all__ = ["Imported", "read_chains", "write_csv", "write_summary_csv"]
