"""Turn a table of cells into samples. Start reading at `samples.py`."""
