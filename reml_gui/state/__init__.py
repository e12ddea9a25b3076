"""The open study, free of widgets."""
