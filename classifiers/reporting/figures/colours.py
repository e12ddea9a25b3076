"""Colours that figures and the window share. It imports nothing, since the window must be quick."""

# Okabe and Ito's palette, which colour-blind readers can tell apart, without black and yellow.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#8a8a8a")
