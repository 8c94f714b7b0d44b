"""The command line."""

import re
from keyword import iskeyword
from pathlib import Path

import click

from pyflang import cache, loading
from pyflang.wrap import package


@click.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--name", "-n", help="Of the package.  [default: the first source's]")
@click.option("--flags", "-f", default="", help="For the compiler, as in --flags='-O3 -fopenmp'.")
@click.option("--version", default="0.1.0", show_default=True, help="Of the package.")
@click.option(
    "--output",
    "-o",
    default="dist",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The directory for the wheel.",
)
def main(
    sources: tuple[str, ...], name: str | None, flags: str, version: str, output: Path
) -> None:
    """Makes a wheel from Fortran SOURCES. It has type stubs, and needs only NumPy."""
    name = name or Path(sources[0]).stem
    if not re.fullmatch(r"[A-Za-z](\w*[A-Za-z0-9])?", name, re.ASCII) or iskeyword(name):
        raise click.BadParameter(f"'{name}' cannot name a Python package", param_hint="--name")
    if not re.fullmatch(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?", version, re.ASCII):
        raise click.BadParameter(f"'{version}' is not a version number", param_hint="--version")
    try:
        build = cache.build(list(map(loading.as_operand, sources)), loading.split_flags(flags))
        click.echo(build.warnings, nl=False, err=True)
        click.echo(package.write_wheel(package.files(name, build), name, version, output))
    except cache.CompileError as error:
        click.echo(error, err=True)
        raise SystemExit(1) from None
    except (OSError, ValueError, ImportError) as error:
        raise click.ClickException(str(error)) from None
