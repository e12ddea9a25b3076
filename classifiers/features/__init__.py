"""Features of photographs, from a pretrained network. Read `step.py`, and then `extraction.py`."""
