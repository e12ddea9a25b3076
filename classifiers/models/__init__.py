"""The classifiers, one a file, and their registry."""
