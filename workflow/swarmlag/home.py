"""Where the workflow and the shipped data are, in a checkout or in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
HOME = PACKAGE / "_home" if (PACKAGE / "_home").is_dir() else PACKAGE.parents[1]
