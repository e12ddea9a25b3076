"""From a table of cells to samples."""
