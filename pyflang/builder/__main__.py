"""Takes the directory to fill, a count of bases, their directories, and a compiler command line."""

from ftn.driver.main import run


def _execute(arguments: list[str]) -> int:
    from pyflang.builder import extension, library

    if arguments[0] == "--extension":
        return extension.build(*arguments[1:])
    directory, count, *rest = arguments
    return library.build(directory, rest[: int(count)], rest[int(count) :])


run(_execute)
