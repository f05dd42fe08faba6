"""Where the theme and assets are: inside the package in a wheel, at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE if (PACKAGE / "assets").is_dir() else PACKAGE.parents[1]
ASSETS = _ROOT / "assets"
CONFIG = _ROOT / ".streamlit" / "config.toml"
