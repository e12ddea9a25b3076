"""The tabs of Results."""
