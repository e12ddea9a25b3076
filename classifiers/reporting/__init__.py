"""Results as figures, tables, reports and scripts."""
