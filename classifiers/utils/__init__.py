"""Errors, parameter declarations, progress, and other small tools that every package uses."""
