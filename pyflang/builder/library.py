"""Compiles the sources and the glue, and links them. Only this file drives the compiler."""

import json
import os
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from ftn.driver import command_line
from ftn.driver.build import compile_c, import_back_end
from ftn.driver.compiling.stages import Compilation
from ftn.driver.compiling.workers import Workers
from ftn.driver.failures import FAILED
from ftn.driver.invocation import DriverError, Input, Invocation, Language
from ftn.driver.linking.link import link
from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.support.files import scratch_directory
from pyflang import layout
from pyflang.builder.describing import Description

# What runtime/threads/recovery.c and libomp_recovery.c intercept.
_WRAPPED = """GOMP_parallel GOMP_barrier pyf_pass_light_barrier GOMP_critical_start
    GOMP_critical_end GOMP_critical_name_start GOMP_critical_name_end GOMP_single_copy_start
    GOMP_task pyf_omp_set_lock_ pyf_omp_set_lock_4_ pyf_omp_set_nest_lock_ pyf_loop_start
    __kmpc_fork_call"""


def build(directory: str, bases: list[str], arguments: list[str]) -> int:
    invocation = command_line.parse(["-shared", *arguments])
    if invocation.goals or invocation.output or invocation.query or invocation.write_dependencies:
        raise DriverError("the flags cannot choose what is made, as -c, -o and -MD do")
    options = invocation.options
    if options.convert or options.fpe_traps:
        raise DriverError("-fconvert and -ffpe-trap need a program of their own")
    if options.record_marker != 4 or options.max_subrecord or not options.signed_zeros:
        flags = "-frecord-marker=8, -fmax-subrecord-length and -fno-sign-zero"
        raise DriverError(f"{flags} need a program of their own")
    options.visibility, options.survives_failures = "default", True
    options.module_dir, options.first_module_dirs = directory, [directory, *bases]
    options.include_dirs.append(".")  # a string or a cell has no directory of its own
    options.checks.discard("recursion")  # after an exception, procedures would seem to be active
    with scratch_directory() as scratch:
        objects = {
            source: os.path.join(scratch, f"{number}.o")
            for number, source in enumerate(invocation.inputs)
            if source.language is not Language.LINKER
        }
        fortran = [
            Compilation(source, invocation, sys.stderr)
            for source in objects
            if source.language is Language.FORTRAN
        ]
        glue = _Glue(invocation, os.path.join(scratch, "glue.o"), directory, bases)
        with Workers() as workers:
            units = _compile(fortran, objects, workers)
            if units is None:
                return FAILED
            read = [path for each in fortran for path in each.options.files_read]
            for source in objects.keys() - {each.source for each in fortran}:
                read += _compile_c(source, objects[source], invocation)
            description = glue.describe(units)
            workers.note(glue.compile(description))
        if workers.status:
            return workers.status
        glue.link(description, objects, os.path.join(scratch, "log"))
    Path(directory, layout.INTERFACE).write_bytes(pickle.dumps(description.result()))
    read = [path for path in read if os.path.dirname(path) not in options.first_module_dirs]
    # Relative names stay so, since they mean other files in another working directory.
    inputs = {*read, *_rivals(read, invocation), *_linked_files(invocation)}
    Path(directory, layout.INPUTS).write_text(json.dumps(sorted(inputs)))
    return 0


def _compile_c(source: Input, output: str, invocation: Invocation) -> list[str]:
    """Gives the headers that it read."""
    rule = Path(f"{output}.d")
    flags = [*invocation.c_flags, "-MMD", "-MT", "object", "-MF", str(rule)]
    compile_c(source, output, replace(invocation, c_flags=flags))
    text = os.fsdecode(rule.read_bytes()) if rule.exists() else ""  # assembly has no rule
    words = re.findall(r"(?:\\[ #]|\S)+", text.replace("\\\n", " "))[1:]
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]


def _rivals(read: list[str], invocation: Invocation) -> list[str]:
    """Files that do not exist, but might be read in place of these if they did."""
    nearby = {os.path.dirname(each.path) for each in invocation.inputs}
    names = set(map(os.path.basename, read))
    directories = {*nearby, *invocation.options.include_dirs}
    paths = (os.path.join(directory, name) for directory in directories for name in names)
    return [path for path in paths if not os.path.exists(path)]


def _values_of(option: str, invocation: Invocation) -> list[str]:
    flags = [item for item in invocation.items if isinstance(item, str)]
    return re.findall(rf"(?m)^{option}\n?(.+)", "\n".join(flags))


def _linked_files(invocation: Invocation) -> list[str]:
    """Objects and archives, whose code the library copies."""
    archives = [
        os.path.join(directory, f"lib{name}.a")
        for directory in _values_of("-L", invocation)
        for name in _values_of("-l", invocation)
    ]
    return [item.path for item in invocation.inputs] + list(filter(os.path.exists, archives))


def _in_module_order(compilations: list[Compilation]) -> list[Compilation]:
    """Each file after those whose modules it uses."""
    if len(compilations) < 2:
        return compilations
    definers: dict[str, Compilation] = {}
    needs: dict[Compilation, list[str]] = {each: [] for each in compilations}
    for compilation in compilations:
        for node in syntax.walk(compilation.syntax):
            if isinstance(node, syntax.Use):
                needs[compilation].append(node.module.name)
            elif isinstance(node, syntax.Module):
                definers[node.name] = compilation
            elif isinstance(node, syntax.Submodule):
                ancestor = node.ancestor.name
                definers[f"{ancestor}@{node.name}"] = compilation
                needs[compilation].append(
                    f"{ancestor}@{node.parent.name}" if node.parent else ancestor
                )
    graph = {
        each: [definers[name] for name in names if definers.get(name, each) is not each]
        for each, names in needs.items()
    }
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError:
        return compilations  # analysis names the module that it lacks


def _translate(compilation: Compilation, unit: tree.Unit, output: str) -> int:
    module = compilation.lower(unit)
    return 0 if module is not None and compilation.generate(module, output) else FAILED


def _compile(
    compilations: list[Compilation], objects: dict[Input, str], workers: Workers
) -> list[tree.Unit] | None:
    """Gives the typed trees. The workers may still be making the objects."""
    units = []
    for compilation in _in_module_order(compilations):
        unit = compilation.analyze()
        if unit is None:
            return None
        compilation.write_interface(unit)
        if style := compilation.invocation.explanation:
            from ftn.driver.explain import explain

            workers.note(explain(unit, compilation.options, style))
        import_back_end()
        workers.start(
            unit.path, partial(_translate, compilation, unit, objects[compilation.source])
        )
        units.append(unit)
    return units


@contextmanager
def _standard_error_to(path: str) -> Iterator[None]:
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(path, "wb") as file:
            os.dup2(file.fileno(), 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(saved, 2)
        os.close(saved)


class _Glue:
    def __init__(
        self, invocation: Invocation, output: str, directory: str, bases: list[str]
    ) -> None:
        self._invocation, self._output = invocation, output
        self._directory, self._bases = directory, bases

    def describe(self, units: list[tree.Unit]) -> Description:
        table = f"pyflang_exports_{layout.key_of(self._directory)}"
        description = Description(units, table, bool(self._invocation.options.offload_arch))
        for base in self._bases:
            for module in description.modules:
                if Path(base, f"{module}.mod").exists():
                    raise DriverError(f"'{module}' is also defined beside a module that it uses")
        return description

    def compile(self, description: Description) -> int:
        """It only moves arguments, so it is not worth optimizing."""
        options = replace(self._invocation.options, opt_level=0, debug_info=False, checks=set())
        options = replace(options, offload_arch=None, openmp=False, openacc=False)
        invocation = replace(self._invocation, options=options, show_warnings=False)
        compilation = Compilation(Input("<glue>", Language.FORTRAN), invocation, sys.stderr)
        return _translate(compilation, tree.Unit("<glue>", exports=description.table), self._output)

    def link(self, description: Description, objects: dict[Input, str], log: str) -> None:
        """A procedure that nothing defines becomes one that Python may."""
        flags = [f"--wrap={name}" for name in _WRAPPED.split()]
        # The library's procedures come before any of the same name in the process.
        flags += ["-Bsymbolic-functions", "--no-undefined"]
        flags += ["-soname", layout.shared_name(layout.key_of(self._directory))]
        # Python has started, so it is too late to set LD_LIBRARY_PATH.
        shared = [each.path for each in self._invocation.inputs if ".so" in each.path]
        for path in [*_values_of("-L", self._invocation), *map(os.path.dirname, shared)]:
            flags += ["-rpath", os.path.abspath(path)]
        inputs = [self._output]
        for base in self._bases:
            # Both have copies of a type's record and of a common block, and the base's must win.
            flags += ["--auxiliary", layout.shared_name(layout.key_of(base))]
            inputs.append(os.path.join(base, layout.LIBRARY))
        items = [*self._invocation.items, *(Input(path, Language.LINKER) for path in inputs)]
        items += [word for flag in flags for word in ("-Xlinker", flag)]
        output = os.path.join(self._directory, layout.LIBRARY)
        invocation = replace(self._invocation, items=items, output=output)
        try:
            with _standard_error_to(log):
                link(invocation, objects)
        except DriverError:
            named = set(re.findall(r"[\w$]+", Path(log).read_text(errors="replace")))
            description.add_externals(named)
            if self.compile(description):
                raise
            link(invocation, objects)
        else:
            sys.stderr.write(Path(log).read_text(errors="replace"))
