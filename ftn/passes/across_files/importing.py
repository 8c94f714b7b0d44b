"""Rebuilds a file's module with copies of other files' procedures.

A copy has `available` linkage: it may be inlined or specialized, and any call that is left goes to
the original. Constants and internal procedures come with it under new names. A type-bound call
then tests for the procedures that are at hand:

    call shape%draw()      =>      if (binding == draw_circle) then
                                     call draw_circle(shape)
                                   else
                                     call shape%draw()

That is always legal, so the program may have types that the link step does not see.
"""

from collections.abc import Container, Sequence

from ftn.ir.builder import Builder
from ftn.ir.core import NULL, Op, Region, Value, clone, clone_region, substitute, walk
from ftn.ir.devirtualization import call_devirtualized
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Function, Module, functions_of
from ftn.passes.across_files.planning import Import, Program


def _as_imported(op: Function | fir.Global) -> Function | fir.Global:
    if isinstance(op, Function):
        op.regions = [clone_region(op.body)]  # for labels with this compilation's numbers
        op.attrs.pop("device", None)
        if op.linkage == "public":
            op.linkage = "available"
        return op
    op.attrs.pop("debug", None)
    if op.linkage == "public":
        op.linkage = "external"
        op.attrs.pop("init", None)
    return op


def _add(module: Module, program: Program, imports: Sequence[Import]) -> None:
    symbols = {op.sym_name: op for op in module.body.ops if isinstance(op, Function | fir.Global)}
    for owner in dict.fromkeys(each.owner for each in imports):
        source = program.units[owner].empty_module()
        if source.retypes_targets:
            module.retypes_targets = True
        if source.structures:
            module.structures = {**source.structures, **module.structures}
    for owner, names, _ in imports:
        unit = program.units[owner]
        renamed = {n: f"{n}.from{owner}" for n in names if unit.summaries[n].linkage == "internal"}
        for name in names:
            known = symbols.get(renamed.get(name, name))
            if known is not None and known.linkage != "common":
                continue
            op = unit.read(unit.code[unit.summaries[name].position], renamed)
            assert isinstance(op, Function | fir.Global)
            if known is None:
                op.sym_name = renamed.get(name, name)
                symbols[op.sym_name] = op
                module.body.ops.append(_as_imported(op))
            elif isinstance(known, fir.Global) and isinstance(op, fir.Global):
                known.size = max(known.size, op.size)  # each file may declare its own part


def _with_tests(b: Builder, call: fir.Call, likely: list[str]) -> Value:
    def call_to(address: Value) -> Value:
        (copy,) = clone([call], {call.callee: address})
        b.append(copy)
        return copy.result if copy.results else NULL

    b.loc = call.loc
    return call_devirtualized(b, call.callee, likely, call_to, bool(call.results))


def _devirtualize(
    module: Module, function: Function, program: Program, at_hand: Container[str]
) -> None:
    replaced: dict[Value, Value] = {}
    regions: list[Region] = [region for op in walk([function]) for region in op.regions]
    for region in regions:
        ops: list[Op] = []
        for op in region.ops:
            if isinstance(op, fir.Call) and op.binding:
                targets = program.likely_targets((op.binding, op.binding_word))
                if likely := [n for n in targets if n in at_hand and n not in op.ruled_out]:
                    result = _with_tests(Builder(module, ops), op, likely)
                    replaced.update(dict.fromkeys(op.results, result))
                    continue
            ops.append(op)
        region.ops = ops
    if replaced:
        substitute(function.body.ops, replaced)


def module_with_imports(program: Program, number: int, imports: Sequence[Import]) -> Module:
    unit = program.units[number]
    module = unit.empty_module()
    module.body.ops += (unit.read(code, {}) for code in unit.code)
    if imports:
        _add(module, program, imports)
        functions = functions_of(module)
        at_hand = {function.sym_name for function in functions}
        for function in functions:
            _devirtualize(module, function, program, at_hand)
    return module
