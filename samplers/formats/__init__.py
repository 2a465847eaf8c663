"""Chain files: reading them, following them as they grow, and writing CSV."""

from samplers.formats.export import write_csv, write_summary_csv
from samplers.formats.imported import Imported
from samplers.formats.reading import Follower, read_chains

__all__ = ["Follower", "Imported", "read_chains", "write_csv", "write_summary_csv"]
