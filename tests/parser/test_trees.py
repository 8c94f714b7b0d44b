import importlib
import inspect
import re

import pytest


@pytest.mark.parametrize("name", ["ftn.parser.tree", "ftn.semantics.tree"])
def test_no_module_hides_a_name_of_another(name):
    """These packages offer all that most of their modules hold, imports included."""
    package = importlib.import_module(name)
    offered = re.findall(r"from (\S+) import \*", inspect.getsource(package))
    assert offered
    for module in map(importlib.import_module, offered):
        for word, value in vars(module).items():
            if not word.startswith("_") and getattr(value, "__module__", "") == module.__name__:
                assert getattr(package, word) is value
