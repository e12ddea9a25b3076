"""Parts of an image that a classifier is shown again."""
