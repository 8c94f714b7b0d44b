"""Answers to flags that ask a question and compile nothing."""

import shlex

from ftn.driver import identity, toolchain
from ftn.driver.command_line import manual
from ftn.driver.invocation import Invocation
from ftn.driver.linking import link, runtime_library


def answer(query: str, invocation: Invocation) -> int:
    match query:
        case "help":
            manual.print_help()
        case "version":
            print(identity.version_line(invocation.as_nvfortran))
        case "gnu-version":
            print(identity.NVHPC_VERSION if invocation.as_nvfortran else identity.GNU_VERSION)
        case "link-flags":
            print(shlex.join(link.libraries(invocation.options)))
        case "include-dir":
            print(runtime_library.PUBLIC_HEADERS)
        case "-print-search-dirs":
            listing = toolchain.output([toolchain.c_compiler(), query])
            first = f"libraries: ={link.stand_in_directory(invocation.options)}:"
            print(listing.replace("libraries: =", first))
        case "doctor":
            from ftn.driver.doctor import examine

            return examine()
        case _:
            return toolchain.run([toolchain.c_compiler(), query])
    return 0
