"""Where the files of `--coverage` go, and which gcov they are for."""

import os
import re

from ftn.driver import toolchain
from ftn.driver.invocation import DriverError, Goal, Input, Invocation
from ftn.support.gcov import OLDEST_VERSION
from ftn.support.options import Options


def prepare(options: Options, source: Input, invocation: Invocation) -> None:
    """They lie beside the output, and are named after the object or else the source."""
    output = invocation.output or ""
    stem = os.path.join(os.path.dirname(output), source.stem)
    if output and invocation.goal is Goal.OBJECT:
        stem = os.path.splitext(output)[0]
    options.coverage_stem = os.path.abspath(stem)
    gcov = toolchain.find_tool("gcov")
    banner = toolchain.output([gcov, "--version"]) if gcov else ""
    if found := re.match(r".*\) (\d+)\.(\d+)", banner):
        options.gcov_version = int(found[1]), int(found[2])
    if options.gcov_version[0] < OLDEST_VERSION:
        raise DriverError(f"--coverage needs gcov {OLDEST_VERSION} or later")
