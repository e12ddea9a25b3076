"""The classifiers, in a subpackage for each family, with their bases and their registry."""
