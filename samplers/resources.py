"""Where the examples and icons are."""

from pathlib import Path

# A wheel holds the folder inside this package, so as not to claim the name `resources` in site-packages.
_PACKAGE = Path(__file__).resolve().parent
RESOURCES: Path = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "resources"
