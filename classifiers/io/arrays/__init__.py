"""Turn the named arrays of a file into samples. Start reading at `samples.py`."""
