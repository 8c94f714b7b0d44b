"""The syntax tree: what was written, with nothing resolved."""

from ftn.parser.tree.base import *
from ftn.parser.tree.coarrays import *
from ftn.parser.tree.declarations import *
from ftn.parser.tree.directives import *
from ftn.parser.tree.expressions import *
from ftn.parser.tree.queries import *
from ftn.parser.tree.statements import *
from ftn.parser.tree.units import *
