"""What opening a file gives. The type is for annotations, since two of its kinds import slowly."""

from classifiers.io.arrays.variables import Variables
from classifiers.io.images.tree import Tree
from classifiers.io.tables.table import Table

Content = Variables | Table | Tree
