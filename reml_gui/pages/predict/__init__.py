"""Applying a model to new samples."""
