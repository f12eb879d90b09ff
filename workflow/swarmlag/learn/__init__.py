"""Demonstrations, datasets, training and export."""
