"""The controls, views and dialogs that the panels and pages are made of."""
