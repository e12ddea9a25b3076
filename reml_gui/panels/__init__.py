"""The four panels, one a file."""
