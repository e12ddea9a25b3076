"""Datasets, and one reader a format."""
