"""Samples in memory, and the schema that says what they are. Nothing here reads a user's file."""
