"""From the named arrays of a file to samples."""
