"""Classifiers with flat boundaries: Fisher and least squares."""
