"""Runs programs that were built for another architecture, in qemu."""

from harness.compiler import require


def architecture_of(triple):
    return triple.partition("-")[0]


def emulator(triple):
    """What goes before a command. Debian's cross toolchains keep their libraries in /usr/TRIPLE."""
    command = f"qemu-{architecture_of(triple)}"
    require(f"{triple}-gcc")
    require(command)
    return [command, "-L", f"/usr/{triple}"]


def flags_for(triple, flags):
    """The emulated processor has every extension, so one with SVE stands for `native`."""
    native = {"aarch64": "-mcpu=neoverse-v1", "x86_64": "-march=x86-64-v3"}[architecture_of(triple)]
    return [f"--target={triple}", *(native if flag == "-march=native" else flag for flag in flags)]
