"""The typed tree: what semantics gives to lowering."""

from ftn.semantics.tree.designators import *
from ftn.semantics.tree.expressions import *
from ftn.semantics.tree.layout import *
from ftn.semantics.tree.queries import *
from ftn.semantics.tree.statements import *
from ftn.semantics.tree.symbols import *
from ftn.semantics.tree.types import *
from ftn.semantics.tree.walking import *
