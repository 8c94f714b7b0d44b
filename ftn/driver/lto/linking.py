"""Compiles files again with what they import from one another, and links the new objects."""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ftn.driver.compiling.stages import Compilation
from ftn.driver.compiling.workers import Workers, cores
from ftn.driver.failures import FAILED
from ftn.driver.invocation import Input, Invocation, Language
from ftn.driver.linking.link import Member, link, members_taken
from ftn.driver.lto import archives, carrying
from ftn.driver.lto.eligibility import Way
from ftn.passes.across_files.importing import module_with_imports
from ftn.passes.across_files.planning import Import, Program
from ftn.passes.across_files.units import Unit, unpack

# Small files share a worker, which loads the passes once. It frees nothing until it ends.
_LARGEST_BATCH = 20_000  # operations


class _Source(NamedTuple):
    origin: Input | Member
    unit: Unit
    has_code: bool  # or else it has been through no pass yet
    output: str


def _unit_in(content: bytes, name: str, invocation: Invocation) -> Unit | None:
    ir = carrying.ir_of(content)
    if ir is None:
        if carrying.is_marked(content) and invocation.show_warnings:
            reason = "it has changed, or is from another pyflang; compile it again"
            sys.stderr.write(f"pyflang: warning: {name} is linked without -flto: {reason}\n")
        return None
    unit = unpack(ir)
    unit.options.shared_library_code = False  # this link makes a program
    if unit.directory and unit.directory != os.getcwd():
        for file in unit.files:
            file.path = os.path.join(unit.directory, file.path)
    return unit


def _compile(
    program: Program, jobs: list[tuple[int, _Source, list[Import]]], invocation: Invocation
) -> int:
    status = 0
    for number, source, imports in jobs:
        unit = source.unit
        settings = replace(invocation, options=unit.options, lto=None, stops_at_ir=False)
        settings.show_warnings &= not source.has_code
        compilation = Compilation(Input(source.output, Language.FORTRAN), settings, sys.stderr)
        module = compilation.resume(unit, partial(module_with_imports, program, number, imports))
        if module is None or not compilation.generate(module, source.output):
            status = FAILED
    return status


def _optimize(sources: list[_Source], invocation: Invocation) -> int:
    """Writes the output of each source that imports anything, or that has no fitting code yet."""
    program = Program([source.unit for source in sources])
    rounded = program.units_run_in_other_roundings()
    for number in rounded:
        sources[number].unit.options.rounding_math = True
    jobs = [(number, source, program.imports(number)) for number, source in enumerate(sources)]
    jobs = [
        (n, source, imports)
        for n, source, imports in jobs
        if imports or n in rounded or not source.has_code
    ]
    sizes = {
        n: source.unit.size + sum(each.size for each in imports) for n, source, imports in jobs
    }
    wanted = min(_LARGEST_BATCH, sum(sizes.values()) // cores())
    jobs.sort(key=lambda job: -sizes[job[0]])
    for _, source, imports in jobs if invocation.verbose else ():
        names = ", ".join(each.symbols[0] for each in imports) or "nothing"
        print(f"{_name_of(source.origin)} imports {names}", file=sys.stderr)
    with Workers() as workers:
        first, size = 0, 0
        for end, (number, source, _) in enumerate(jobs, 1):
            size += sizes[number]
            if size >= wanted or end == len(jobs):
                work = partial(_compile, program, jobs[first:end], invocation)
                workers.start(_name_of(source.origin), work)
                first, size = end, 0
    return workers.status


def _name_of(origin: Input | Member) -> str:
    return origin.path if isinstance(origin, Input) else f"{origin.archive}({origin.name})"


def _contents(
    invocation: Invocation, objects: dict[Input, str], taken: list[Member]
) -> dict[Input | Member, bytes]:
    """Of the objects in the link that have IR."""
    paths = {item: objects.get(item, item.path) for item in invocation.inputs}
    contents: dict[Input | Member, bytes] = {
        item: Path(path).read_bytes() for item, path in paths.items() if carrying.ends_with_ir(path)
    }
    names = dict.fromkeys(member.archive for member in taken if invocation.lto)
    marked = {archive: archives.marked_members(archive) for archive in names}
    return contents | {
        m: marked[m.archive][m.name] for m in taken if m.name in marked.get(m.archive, ())
    }


def optimize_and_link(
    invocation: Invocation, objects: dict[Input, str], way: Way, scratch: str
) -> int:
    """`objects` has what was made of each source."""
    taken = members_taken(invocation, objects) if way is Way.TRACED else []
    if taken is None:
        return link(invocation, objects)  # which reports the failure
    contents, sources = _contents(invocation, objects, taken), []
    for number, (origin, content) in enumerate(contents.items()):
        if unit := _unit_in(content, _name_of(origin), invocation):
            has_code = origin not in objects or way is Way.TRACED
            stem = os.path.splitext(os.path.basename(_name_of(origin).rstrip(")")))[0]
            output = os.path.join(scratch, f"lto{number}-{stem[-100:]}.o")
            sources.append(_Source(origin, unit, has_code, output))
    if status := _optimize(sources, invocation):
        return status

    new_objects, members = dict(objects), {}
    for origin, _, _, output in sources:
        if isinstance(origin, Member):
            # Each is linked, though every call to it may be gone: it may also hold BLOCK DATA.
            members[origin] = Input(output, Language.LINKER)
            if not os.path.exists(output):
                Path(output).write_bytes(contents[origin])
        elif os.path.exists(output):
            new_objects[origin] = output
    optimized = replace(invocation, items=[*members.values(), *invocation.items])
    if way is Way.TRACED:
        now_taken = members_taken(optimized, new_objects)
        if now_taken is None or set(now_taken) != set(taken) - members.keys():
            return link(invocation, objects)
    return link(optimized, new_objects)
