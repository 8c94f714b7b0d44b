"""Answers to flags that ask a question and compile nothing."""

import shlex

from ftn.driver import command_line, identity, link, runtime_library, toolchain
from ftn.driver.invocation import Invocation


def answer(query: str, invocation: Invocation) -> int:
    match query:
        case "help":
            print(command_line.help_text())
        case "version":
            print(identity.VERSION_LINE)
        case "gnu-version":
            print(identity.GNU_VERSION)
        case "link-flags":
            print(shlex.join(link.libraries(invocation.options)))
        case "include-dir":
            print(runtime_library.INCLUDE_DIR)
        case "doctor":
            from ftn.driver.doctor import examine

            return examine()
        case _:
            return toolchain.run([toolchain.c_compiler(), query])
    return 0
