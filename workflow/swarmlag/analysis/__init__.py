"""From tables of runs to stability, boundaries, fits, claims and budgets."""
