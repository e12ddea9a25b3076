"""What opening a file gives: named arrays, a table, or a tree of image files.

Import this only for annotations, under TYPE_CHECKING, since it brings pandas.
"""

from classifiers.io.arrays.variables import Variables
from classifiers.io.images.tree import Tree
from classifiers.io.tables.table import Table

Content = Variables | Table | Tree
