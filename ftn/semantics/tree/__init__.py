"""The typed tree: what semantics gives to lowering."""

from ftn.semantics.tree.expressions import *  # noqa: F403
from ftn.semantics.tree.layout import *  # noqa: F403
from ftn.semantics.tree.queries import *  # noqa: F403
from ftn.semantics.tree.statements import *  # noqa: F403
from ftn.semantics.tree.symbols import *  # noqa: F403
from ftn.semantics.tree.types import *  # noqa: F403
