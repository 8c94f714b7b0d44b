"""All that the compiler knows of the processors that programs start on.

Every stage asks `HOST`. A port adds a subclass of `Architecture`, chooses it here, and adds the
header that `runtime/include/machine.h` describes. The driver reads this package at start-up, so it
imports nothing but the IR's types.
"""

from ftn.targets.architecture import Architecture
from ftn.targets.x86_64 import X86_64

HOST: Architecture = X86_64()
