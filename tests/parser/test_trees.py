import importlib
import pkgutil

import pytest


@pytest.mark.parametrize("name", ["ftn.parser.tree", "ftn.semantics.tree"])
def test_no_module_hides_a_name_of_another(name):
    """These packages offer all that their modules hold, imports included."""
    package = importlib.import_module(name)
    for each in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{name}.{each.name}")
        for word, value in vars(module).items():
            if not word.startswith("_") and getattr(value, "__module__", "") == module.__name__:
                assert getattr(package, word) is value
