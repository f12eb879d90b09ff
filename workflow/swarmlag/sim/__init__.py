"""The loop and its metrics."""
