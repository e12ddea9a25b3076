"""Splits into training and test sets, metrics, and tests of significance."""
