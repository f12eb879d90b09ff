"""From tables of runs to stability, boundaries, fits, claims and budgets."""

RISK = 0.05  # that a budget is too large
