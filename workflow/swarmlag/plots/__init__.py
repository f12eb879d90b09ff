"""One file per figure, and the report."""
