"""Imports a package that `pyflang-wrap` made."""

import os
import sys

from . import derived, errors, interface
from .library import Library
from .procedures import python_name


def install(name: str, library_file: str, interface_file: str) -> None:
    """Puts the library in the package's place, and its modules in those of submodules."""
    package = sys.modules[name]
    directory = package.__path__[0]
    with open(os.path.join(directory, interface_file), "rb") as file:
        spec = interface.decode(file.read())
    root = Library(os.path.join(directory, library_file), spec).root
    extras = (errors.FortranError, errors.FortranStop, derived.array)
    vars(root).update({each.__name__: each for each in extras if each.__name__ not in dir(root)})
    vars(root).update({key: v for key, v in vars(package).items() if key.startswith("_")})
    sys.modules[name] = root
    for key, member in spec.root.members.items():
        if isinstance(member, interface.Namespace):
            sys.modules[f"{name}.{python_name(key)}"] = getattr(root, key)
