"""Numbers by which LLVM's remarks name loops. Only the loop's metadata carries one, as a line."""

from ftn.codegen.writer import ModuleWriter

FILE = "loop"
_VERSION = 'i32 2, !"Debug Info Version", i32 3'


def loop_mark(module: ModuleWriter, number: int) -> str:
    file = module.node(f'!DIFile(filename: "{FILE}", directory: "")')
    unit = module.node(
        f"distinct !DICompileUnit(language: DW_LANG_Fortran95, file: {file}, emissionKind: NoDebug)"
    )
    scope = module.node(
        f'distinct !DISubprogram(name: "", file: {file}, unit: {unit}, spFlags: DISPFlagDefinition)'
    )
    if _VERSION not in module.flags:
        module.flags.append(_VERSION)
        module.lines.append(f"!llvm.dbg.cu = !{{{unit}}}")
    return module.node(f"!DILocation(line: {number}, scope: {scope})")
