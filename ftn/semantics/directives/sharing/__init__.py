"""Each variable's data-sharing attribute on each construct, decided once, with the reason."""

from ftn.semantics.directives.sharing.explicit import add_explicit, check_allocated
from ftn.semantics.directives.sharing.implicit import add_implicit
from ftn.semantics.directives.sharing.teams import settle

__all__ = ["add_explicit", "add_implicit", "check_allocated", "settle"]
