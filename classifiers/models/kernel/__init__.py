"""Classifiers that compare samples through a kernel."""
