"""DWARF for -g: source lines, procedures and variables."""

import os

from ftn import __version__
from ftn.codegen.debug.types import DebugTypes
from ftn.codegen.spelling import quoted
from ftn.codegen.writer import Emitters, FunctionWriter, ModuleWriter
from ftn.ir.core import Region, find
from ftn.ir.dialects import fir, func
from ftn.support.source import InlinedFile, Location

_MAIN_PROGRAM = "MAIN__"


class CompileUnit:
    def __init__(self, module: ModuleWriter, source: func.Module) -> None:
        self.module = module
        self.types = DebugTypes(module, source.structures)
        self.node = module.distinct_node("")
        self._path = source.source
        self._globals: list[str] = []
        self._inlined: dict[tuple[str, Location], str] = {}

    def _mapped(self, path: str) -> str:
        for old, new in reversed(self.module.options.debug_prefixes):
            if path.startswith(old):
                return new + path.removeprefix(old)
        return path

    def file(self, path: str) -> str:
        name, directory = (quoted(self._mapped(each)) for each in (path, os.getcwd()))
        return self.module.node(f"!DIFile(filename: {name}, directory: {directory})")

    def position(self, loc: Location) -> str:
        return f"file: {self.file(loc.file.path)}, line: {loc.line}"

    def subprogram(self, name: str, loc: Location, is_main: bool = False) -> str:
        flags = "DISPFlagDefinition" + " | DISPFlagMainSubprogram" * is_main
        return self.module.distinct_node(
            f"distinct !DISubprogram(name: {quoted(name)}, {self.position(loc)}, "
            f"scopeLine: {loc.line}, type: !DISubroutineType(types: !{{null}}), "
            f"spFlags: {flags}, unit: {self.node})"
        )

    def inlined_subprogram(self, file: InlinedFile) -> str:
        key = file.procedure, file.heading
        if key not in self._inlined:
            self._inlined[key] = self.subprogram(*key)
        return self._inlined[key]

    def describe_global(self, op: fir.Global) -> str:
        """What to append to its definition."""
        text = ""
        for member in op.debug if self.module.target.is_host else ():
            name, offset, type = member["name"], member["offset"], member["type"]
            variable = self.module.distinct_node(
                f"distinct !DIGlobalVariable(name: {quoted(name)}, scope: {self.node}, "
                f"{self.position(op.loc)}, type: {self.types.node(type)}, isDefinition: true)"
            )
            place = f"!DIExpression(DW_OP_plus_uconst, {offset})" if offset else "!DIExpression()"
            node = self.module.node(f"!DIGlobalVariableExpression(var: {variable}, expr: {place})")
            self._globals.append(node)
            text += f", !dbg {node}"
        return text

    def finish(self) -> None:
        module = self.module
        kind = "FullDebug" if module.target.is_host else "DebugDirectivesOnly"
        module.metadata[int(self.node[1:])] += (
            f"distinct !DICompileUnit(language: DW_LANG_Fortran95, file: {self.file(self._path)}, "
            f'producer: "pyflang {__version__}", emissionKind: {kind}, nameTableKind: None, '
            f"globals: !{{{', '.join(self._globals)}}})"
        )
        module.lines.append(f"!llvm.dbg.cu = !{{{self.node}}}")
        module.flags += ['i32 7, !"Dwarf Version", i32 4', 'i32 2, !"Debug Info Version", i32 3']


class DebugWriter(FunctionWriter):
    """Tags instructions with their source position after the emitters have written them."""

    def __init__(self, unit: CompileUnit, function: func.Function, emitters: Emitters) -> None:
        super().__init__(unit.module, function, emitters)
        self.unit = unit
        loc = function.loc
        name, is_main = (
            function.source_name or function.sym_name,
            function.sym_name == _MAIN_PROGRAM,
        )
        self.subprogram = self.scope = unit.subprogram(name, loc, is_main)
        self.declared: set[str] = set()
        self._arguments: set[int | None] = {None}  # the positions that are taken
        self._loc = loc
        self._tagged = 0
        # The debugger stops after the prologue, by when every variable should have its place.
        self._prologue_end = max(
            (
                n
                for n, op in enumerate(function.body.ops)
                if isinstance(op, fir.Declare) and op.on_entry
            ),
            default=-1,
        )
        self._in_prologue = self._prologue_end >= 0

    def _node_of(self, loc: Location) -> str:
        scope, heading, call = self.scope, self.function.loc, ""
        if isinstance(loc.file, InlinedFile):
            scope, heading = self.unit.inlined_subprogram(loc.file), loc.file.heading
            call = f", inlinedAt: {self._node_of(loc.file.call)}"
        if loc.line and loc.file.path != heading.file.path:
            file = self.unit.file(loc.file.path)
            scope = self.module.node(
                f"!DILexicalBlockFile(scope: {scope}, file: {file}, discriminator: 0)"
            )
        line = 0 if self._in_prologue else loc.line
        return self.module.node(f"!DILocation(line: {line}, scope: {scope}{call})")

    def location(self) -> str:
        return self._node_of(self._loc)

    def tag_instructions(self) -> None:
        lines = self.lines
        if self._tagged < len(lines):
            tag = f", !dbg {self.location()}"
            for number in range(self._tagged, len(lines)):
                if not lines[number].endswith(":") and not lines[number].startswith("#"):
                    lines[number] += tag
            self._tagged = len(lines)

    def region(self, region: Region) -> None:
        self.tag_instructions()
        outer = self._loc, self.scope
        is_body = region is self.function.body
        for number, op in enumerate(region.ops):
            self._loc = op.loc
            self._in_prologue &= not is_body or number <= self._prologue_end
            if self._in_prologue and op.regions:  # it may be a whole version of the body
                self._in_prologue = not any(each.on_entry for each in find(fir.Declare, [op]))
            super().region(Region(ops=[op]))
            self.tag_instructions()
        self._loc, self.scope = outer

    def definition_suffix(self) -> str:
        self.tag_instructions()
        return f" !dbg {self.subprogram}"

    def describe(self, declare: fir.Declare) -> None:
        if not self.module.target.is_host:  # a GPU's code has only lines
            return
        name, position = declare.variable, self.unit.position(declare.loc)
        if name in self.declared:  # it hides another
            self.scope = self.module.distinct_node(
                f"distinct !DILexicalBlock(scope: {self.scope}, {position})"
            )
            self.declared.clear()
        self.declared.add(name)
        # A pass may have made two versions of the body. In the second, a dummy shows as a local.
        argument = f"arg: {declare.argument}, " if declare.argument not in self._arguments else ""
        self._arguments.add(declare.argument)
        variable = self.module.distinct_node(
            f"distinct !DILocalVariable(name: {quoted(name)}, {argument}scope: {self.scope}, "
            f"{position}, type: {self.unit.types.node(declare.type)})"
        )
        address, path = self.names[declare.address], ""
        if not address.startswith("%slot"):
            holder, path = self.stack_slot(8, 8), "DW_OP_deref"
            self.lines.append(f"store ptr {address}, ptr {holder}")
            address = holder
        self.lines.append(
            f"#dbg_declare(ptr {address}, {variable}, !DIExpression({path}), {self.location()})"
        )
