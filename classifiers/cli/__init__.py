"""The `reml` command."""
