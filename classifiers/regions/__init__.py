"""Parts of a picture that a classifier is shown again."""
