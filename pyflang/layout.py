"""The files of one build, which has a directory of the cache to itself. Its `.mod` files too."""

import os

LIBRARY = "library.so"
INTERFACE = "interface.pickle"
INPUTS = "inputs.json"  # the files that it read
MESSAGES = "messages.json"  # what it printed, and a digest of those files


def key_of(directory: str) -> str:
    """It is this build's alone."""
    return os.path.basename(directory)


def shared_name(key: str, copy: int = 0) -> str:
    """The library's SONAME. A second copy in one process needs another of the same length."""
    return f"pyflang-{key}-{copy:08x}"
