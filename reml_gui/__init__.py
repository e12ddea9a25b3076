"""The REML Toolbox window. Keep this file free of Qt: worker processes import it."""
