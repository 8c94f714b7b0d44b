"""The modules that the command loads only when it first uses them.

Start-up is most of the time that a small file takes, and most files need few of the compiler's
features. The source still has ordinary imports, at the top of each file. The command puts a
stand-in for each module below in `sys.modules`, and the first use of an attribute loads the real
one. No import has a side effect, so this changes only the time.

To benefit, write `from package import module` and use `module.name` inside functions. A module that
only deferred ones import needs no row.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

# Our own packages cannot be listed, because importing any of their modules would load them.
DEFERRED = {
    "building the parser, once": ("ftn.parser.syntax.lalr",),
    "preprocessing": ("ftn.parser.text.preprocessor",),
    "quoting commands": ("shlex",),
    "libraries for Python": ("ftn.lower.exports.table",),
    "explaining mistakes": ("difflib", "ftn.parser.syntax.errors"),
    "warnings that a flag asks for": (
        "ftn.parser.standards",
        "ftn.parser.text.layout",
        "ftn.semantics.expressions.losses",
        "ftn.semantics.intrinsics.standards",
        "ftn.semantics.lint.check",
    ),
    "input and output": (
        "ftn.semantics.io.formats",
        "ftn.semantics.io.nodes",
        "ftn.semantics.io.statements",
        "ftn.lower.io.namelists",
        "ftn.lower.io.statements",
    ),
    "NVIDIA's libraries": ("ftn.driver.linking.cuda_libraries",),
    "modules": (
        "ftn.semantics.modules.library",
        "ftn.semantics.modules.gfortran.reader",
        "ftn.semantics.modules.table_source",
        "ftn.semantics.expressions.procedures.prototypes",
    ),
    "intrinsic procedures": (
        "ftn.semantics.fold.bessel",
        "ftn.semantics.intrinsics.calls",
        "ftn.semantics.intrinsics.catalog",
        "ftn.semantics.intrinsics.folding",
        "ftn.semantics.intrinsics.reduction_operators",
        "ftn.semantics.intrinsics.table.cuda",
        "ftn.semantics.intrinsics.wrappers",
        "ftn.lower.intrinsics.arrays.locations",
        "ftn.lower.intrinsics.arrays.matmul",
        "ftn.lower.intrinsics.arrays.packing",
        "ftn.lower.intrinsics.arrays.rearranging",
        "ftn.lower.intrinsics.arrays.reductions",
        "ftn.lower.intrinsics.arrays.shifts",
        "ftn.lower.intrinsics.dispatch",
        "ftn.lower.intrinsics.inquiries",
        "ftn.lower.intrinsics.library",
        "ftn.lower.intrinsics.pointers",
        "ftn.lower.intrinsics.scalars.bits",
        "ftn.lower.intrinsics.scalars.ieee",
        "ftn.lower.intrinsics.scalars.numeric",
        "ftn.lower.intrinsics.scalars.strings",
    ),
    "parts of the language that many files do not use": (
        "ftn.parser.directives.hints",
        "ftn.semantics.statements.advice",
        "ftn.parser.blocks.structures",
        "ftn.semantics.declarations.derived.structures",
        "ftn.semantics.expressions.fields",
        "ftn.semantics.intrinsics.unsigned",
        "ftn.lower.values.unsigned",
        "ftn.lower.values.received_text",
        "ftn.semantics.expressions.conditionals",
        "ftn.semantics.expressions.enumerations",
        "ftn.semantics.expressions.vectors",
        "ftn.lower.values.conditionals",
        "ftn.semantics.declarations.derived.instances",
        "ftn.semantics.declarations.derived.templates",
        "ftn.semantics.expressions.type_parameters",
        "ftn.lower.objects.parameterized",
        "ftn.semantics.declarations.derived.bindings",
        "ftn.semantics.declarations.objects.initializers",
        "ftn.semantics.expressions.constructors",
        "ftn.semantics.expressions.procedures.generics",
        "ftn.semantics.expressions.procedures.loop_variables",
        "ftn.semantics.statements.allocation",
        "ftn.semantics.statements.association",
        "ftn.semantics.statements.flattening",
        "ftn.lower.objects.addresses",
        "ftn.lower.objects.images",
        "ftn.lower.objects.type_info",
        "ftn.lower.procedures.by_value",
        "ftn.lower.procedures.calls",
        "ftn.lower.statements.allocation",
        "ftn.lower.statements.appending",
        "ftn.lower.statements.masked.constructs",
        "ftn.lower.statements.selection",
        "ftn.lower.values.constructors",
        "ftn.lower.values.elementary",
    ),
    "coarrays": (
        "ftn.semantics.declarations.objects.coarrays",
        "ftn.semantics.expressions.coindexing",
        "ftn.semantics.statements.images",
        "ftn.lower.intrinsics.images",
        "ftn.lower.objects.coarrays",
        "ftn.lower.values.coindexed",
        "ftn.driver.linking.mpi",
    ),
    "analysis of effects and dependences": (
        "ftn.semantics.analysis.accesses",
        "ftn.semantics.analysis.dependence",
        "ftn.semantics.analysis.effects",
        "ftn.semantics.analysis.overlap",
        "ftn.semantics.analysis.summaries",
        "ftn.semantics.analysis.temporaries",
        "islpy",
    ),
    "directives": (
        "ftn.ir.dialects.omp",
        "ftn.parser.directives.reader",
        "ftn.parser.directives.simd",
        "ftn.semantics.directives.declarative",
        "ftn.semantics.directives.executable.atomics",
        "ftn.semantics.directives.executable.constructs",
        "ftn.semantics.directives.nodes",
        "ftn.semantics.directives.regions",
        "ftn.semantics.directives.requirements",
        "ftn.semantics.directives.sharing.teams",
        "ftn.semantics.directives.variants",
        "ftn.codegen.vector_versions",
        "ftn.lower.directives.allocators",
        "ftn.lower.directives.atomics",
        "ftn.lower.directives.concurrent",
        "ftn.lower.directives.dispatch",
        "ftn.lower.directives.tasks",
        "ftn.lower.directives.worksharing.array_statements",
    ),
    "devices": (
        "ftn.semantics.offload.declarations",
        "ftn.semantics.offload.finishing",
        "ftn.semantics.offload.lifetimes",
        "ftn.semantics.offload.mappers",
        "ftn.semantics.offload.nodes",
        "ftn.semantics.offload.parameters",
        "ftn.semantics.offload.openacc.constructs",
        "ftn.semantics.offload.routines",
        "ftn.semantics.offload.scheduling.concurrent",
        "ftn.semantics.offload.scheduling.procedures",
        "ftn.semantics.offload.target",
        "ftn.lower.offload.compute",
        "ftn.lower.offload.data",
        "ftn.lower.offload.declared",
        "ftn.lower.offload.devices",
        "ftn.lower.offload.loops",
        "ftn.lower.offload.reach",
        "ftn.lower.offload.results",
    ),
    "CUDA Fortran": (
        "ftn.parser.directives.cuda",
        "ftn.semantics.declarations.cuda",
        "ftn.semantics.cuda.finishing",
        "ftn.semantics.cuda.launches",
        "ftn.semantics.cuda.nodes",
        "ftn.lower.cuda.statements",
        "ftn.lower.intrinsics.cuda",
        "ftn.lower.objects.device_memory",
        "ftn.lower.procedures.kernels",
    ),
    "checks at run time": (
        "ftn.ir.dialects.race",
        "ftn.lower.checking.overflow",
        "ftn.lower.checking.undefined",
        "ftn.lower.checking.watching",
        "ftn.lower.coverage",
        "ftn.lower.intrinsics.checking",
        "ftn.lower.procedures.signatures",
    ),
    "debugging information": (
        "ftn.ir.debug_types",
        "ftn.lower.debug_info",
        "ftn.codegen.debug.dwarf",
    ),
    "real arithmetic": ("ftn.codegen.spurious_flags",),
    "outlining": ("ftn.passes.threads.outlining",),
    "analysis of loop nests": (
        "ftn.passes.analysis.dependence",
        "ftn.passes.analysis.invariance",
        "ftn.passes.analysis.privatization",
    ),
    "folding of complex, decimal and precise values": ("cmath", "decimal", "mpmath"),
    # Together these take longer than compiling a page of Fortran.
    "what dataclasses, pathlib and llvmlite import": (
        "inspect",
        "ipaddress",
        "platform",
        "tempfile",
        "zipfile",
    ),
}


class _StandIn(ModuleType):
    """`importlib.util.LazyLoader` would load the module as soon as an `import` found it."""

    def __getattr__(self, attribute: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        value = getattr(importlib.import_module(self.__name__), attribute)
        setattr(self, attribute, value)
        return value


def defer_imports() -> None:
    for names in DEFERRED.values():
        for name in names:
            sys.modules.setdefault(name, _StandIn(name))
