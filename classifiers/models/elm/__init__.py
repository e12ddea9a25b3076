"""Extreme learning machines, whose output weights are solved in closed form."""
