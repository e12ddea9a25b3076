"""Saved files, which hold arrays and JSON and never code."""
