"""The table of command-line flags.

A spelling is exact (`-c`), a prefix (`-Wl,*`), or takes a value, joined or in the next word
(`-I DIR`). The longest match wins. A flag that changes a program's meaning is honoured or refused,
and so is one that changes its safety or linkage. Only these may be ignored: a flag that asks for
what is always done, one that allows a shortcut, and one that tunes speed or messages.
"""

import re

from ftn.driver.command_line import actions as do
from ftn.driver.command_line import nvfortran
from ftn.driver.command_line.actions import Flag
from ftn.driver.invocation import Goal
from ftn.targets import ARCHITECTURES


def _linker_flag(spelling: str, help: str = "") -> Flag:
    return Flag(spelling, do.to_linker(re.split(r"[ *]", spelling)[0]), help)


def _switch(name: str, option: str, help: str = "", on: bool = True, c: bool = False) -> list[Flag]:
    """`-fNAME` and `-fno-NAME`. The help goes with the one that `on` names."""
    return [
        Flag(f"-f{name}", do.option(option), help * on, c),
        Flag(f"-fno-{name}", do.option(option, False), help * (not on), c),
    ]


def _refused(spellings: str, reason: str) -> Flag:
    return Flag(spellings, do.refuse(reason), reason)


REFUSED, IGNORED = "Refused", "Accepted, with no effect"

THOROUGH_CHECKS = "undefined dangling overflow races"
_CHECK = do.list_of(
    "checks", "bounds pointer array-temps bits do mem recursion calls", THOROUGH_CHECKS
)
_TRAPS = "invalid denormal zero overflow underflow inexact"
_PROTECTIONS = {
    "full": ("branch", "return"), "branch": ("branch",), "return": ("return",), "none": ()
}  # fmt: skip
_VISIBILITIES = {name: name for name in ("default", "protected", "hidden")} | {"internal": "hidden"}
_RUNTIMES = do.choice("openmp_runtime", "libgomp libomp")

# fmt: off
SECTIONS: dict[str, list[Flag]] = {
    "Output": [
        Flag("-o FILE", do.text_setting("output"), "write to FILE; the default is a.out"),
        Flag("-c", do.stop_at(Goal.OBJECT), "compile to objects; do not link"),
        Flag("-S", do.stop_at(Goal.ASSEMBLY), "compile to assembly"),
        Flag("-E", do.stop_at(Goal.PREPROCESSED), "print the preprocessed source"),
        Flag("-fsyntax-only", do.stop_at(Goal.SYNTAX), "check the source and write module files"),
        Flag("-emit-ir", do.stop_at(Goal.IR), "print the high-level IR"),
        Flag("-emit-ir=*PASS", do.together(do.stop_at(Goal.IR), do.text_setting("last_pass")),
             "print the IR after PASS, or after `lower`"),
        Flag("-emit-hlfir", do.together(do.stop_at(Goal.IR), do.setting("last_pass", "lower")),
             "the same as -emit-ir=lower"),
        Flag("-emit-ptx", do.stop_at(Goal.PTX), "print the code for a GPU"),
        Flag("-emit-llvm", do.stop_at(Goal.LLVM), "print LLVM IR, optimized at the level chosen"),
        Flag("-J DIR, -module-dir DIR", do.module_dir, "write and find module files in DIR"),
        Flag("-MD, -MMD", do.setting("write_dependencies"), "also write a rule for make"),
        Flag("-M, -MM", do.together(do.stop_at(Goal.SYNTAX), do.setting("only_dependencies")),
             "print only that rule"),
        Flag("-MF FILE", do.text_setting("dependency_file"), "write the rule to FILE"),
        Flag("-MT TARGET, -MQ TARGET", do.dependency_target, "name the rule's target"),
        Flag("-MP", do.setting("phony_dependencies"), "add an empty rule for each prerequisite"),
    ],
    "Source": [
        Flag("-P", do.setting("line_markers", False), "with -E, print no line markers", True),
        Flag("-cpp", do.option("preprocess"), "preprocess; the default for upper-case suffixes"),
        Flag("-nocpp, -fpreprocessed", do.option("preprocess", False), "do not preprocess"),
        Flag("-D NAME[=TEXT]", do.define, "define a macro", also_for_c=True),
        Flag("-U NAME", do.undefine, "undefine a macro", also_for_c=True),
        Flag("-I DIR", do.include, "find included files and modules in DIR", also_for_c=True),
        Flag("-Wp,-D*", do.define, also_for_c=True),
        Flag("-Wp,-U*", do.undefine, also_for_c=True),
        Flag("-isystem DIR", do.include, also_for_c=True),
        Flag("-fintrinsic-modules-path DIR, -fintrinsic-modules-path=*", do.include),
        Flag("-x LANGUAGE", do.language, "take later files as f77, f95 or f95-cpp-input"),
        Flag("-ffixed-form", do.option("fixed_form"), "fixed form, whatever the suffix"),
        Flag("-ffree-form", do.option("fixed_form", False), "free form, whatever the suffix"),
        Flag("-ffixed-line-length-*N", do.line_length, "last column of fixed form, or `none`"),
        Flag("-ffixed-line-length=*", do.line_length),
        Flag("-fbackslash", do.option("backslash"), "C escapes in character constants"),
        Flag("-fno-backslash", do.option("backslash", False)),
        Flag("-fd-lines-as-code", do.option("debug_lines"), "compile lines with D in column 1"),
        Flag("-fd-lines-as-comments", do.option("debug_lines", False)),
    ],
    "Language": [
        Flag("-fimplicit-none", do.option("implicit_none"), "no implicit typing"),
        Flag("-fno-implicit-none", do.option("implicit_none", False)),
        Flag("-fdefault-integer-8", do.option("default_integer_kind", 8),
             "8-byte default integers and logicals"),
        Flag("-fdefault-real-8", do.option("default_real_kind", 8),
             "8-byte default reals, 16-byte double precision"),
        Flag("-fdefault-double-8", do.setting("double_stays_8"),
             "keep double precision at 8 bytes"),
        Flag("-fdefault-real-10", do.option("default_real_kind", 10)),
        Flag("-fdefault-real-16", do.option("default_real_kind", 16)),
        Flag("-freal-4-real-*KIND", do.real_kind(4), "every real of kind 4 has this kind instead"),
        Flag("-freal-8-real-*KIND", do.real_kind(8), "the same for kind 8"),
        *_switch("unsigned", "unsigned", "`uint` is intrinsic even where nothing is UNSIGNED"),
        Flag("-fdec", do.dec(True), "all of [DEC's extensions](language.md#decs-extensions)"),
        Flag("-fno-dec", do.dec(False)),
        *_switch("dec-structure", "dec_structures", "`a.b.c` selects components of any type"),
        *_switch("dec-char-conversions", "dec_character_conversions",
                 "a string constant may be assigned to a number"),
        *_switch("dec-intrinsic-ints", "dec_integer_intrinsics", "`iiand`, `jmod` and their like"),
        Flag("-fwrapv, -fno-strict-overflow", do.option("wrapping_integers"),
             "integers wrap on overflow", also_for_c=True),
        Flag("-fno-automatic, -fmax-stack-var-size=0", do.option("save_locals"),
             "save every local variable"),
        Flag("-fautomatic", do.option("save_locals", False)),
        *_switch("recursive", "all_recursive", "let every procedure recurse, even under -fcheck"),
        *_switch("realloc-lhs", "reallocate_lhs", "assignment never allocates its variable", False),
        Flag("-fno-underscoring", do.option("underscoring", False),
             "no underscore after external names"),
        Flag("-funderscoring", do.option("underscoring")),
        Flag("-fcoarray=*HOW",
             do.choice("coarrays", {"none": "single", "single": "single", "lib": "lib"}),
             "`single` for one image, or `lib` for [the ranks of an MPI job](coarrays.md)"),
        Flag("-fconvert=*ORDER", do.choice("convert", "native swap big-endian little-endian"),
             "byte order of unformatted files"),
        Flag("-frecord-marker=*BYTES", do.choice("record_marker", {"4": 4, "8": 8}),
             "the size of a record's length in unformatted files, 4 or 8"),
        Flag("-fmax-subrecord-length=*BYTES", do.number("max_subrecord", range(1, 2**31 - 8)),
             "split unformatted records that are longer"),
        Flag("-fno-sign-zero", do.option("signed_zeros", False),
             "SIGN and formatted output take every zero as positive, as Fortran 77 does"),
        Flag("-fsign-zero", do.option("signed_zeros")),
    ],
    "Directives": [
        Flag("-fopenmp", do.option("openmp"), "OpenMP, on libgomp", also_for_c=True),
        Flag("-fopenmp=*RUNTIME", do.together(do.option("openmp"), _RUNTIMES),
             "on libgomp or libomp"),
        Flag("-fno-openmp", do.option("openmp", False)),
        Flag("-fopenmp-simd", do.option("openmp_simd"), "only OpenMP's simd directives"),
        Flag("-fno-openmp-simd", do.option("openmp_simd", False)),
        Flag("-fopenacc", do.option("openacc"), "OpenACC"),
        Flag("-fno-openacc", do.option("openacc", False)),
        Flag("-cuda", do.option("cuda"), "CUDA Fortran; the default for .cuf files"),
        Flag("-fdo-concurrent=*WHERE", do.choice("do_concurrent", "serial host device"),
             "run DO CONCURRENT on the `host` threads or the `device`"),
        Flag("--offload-arch=*GPU", do.offload_arch, "add code for GPUs: sm_XX,... or `native`"),
        Flag("-foffload=*TARGET", do.offload_targets, "`nvptx-none` or `disable`"),
    ],
    "Optimization": [
        Flag("-O*LEVEL", do.level, "0 to 3, or fast; the default is -O2", also_for_c=True),
        Flag("-march=*CPU", do.processor, "a processor, or `native`", also_for_c=True),
        Flag("-mcpu=*CPU", do.text_setting("cpu_flag"), "the same on AArch64; ignored on x86-64"),
        Flag("--target=*TRIPLE, -target TRIPLE", do.target,
             "`aarch64-linux-gnu` or `x86_64-linux-gnu`"),
        *(Flag(spellings, do.option("cpu", name), also_for_c=True)
          for each in ARCHITECTURES.values() for spellings, name in each.processor_flags.items()),
        Flag("-ffast-math, -funsafe-math-optimizations", do.option("fast_math"),
             "let real arithmetic be reordered", also_for_c=True),
        Flag("-fno-fast-math, -fno-unsafe-math-optimizations", do.option("fast_math", False),
             also_for_c=True),
        Flag("-ffp-contract=*WHEN",
             do.choice("fp_contract", {"fast": True, "on": True, "off": False}),
             "`off` forbids fused multiply-add", also_for_c=True),
        Flag("-ffloat-store", do.option("fp_contract", False), also_for_c=True),
        Flag("-fno-associative-math", do.together(do.option("reassociate_reductions", False),
                                                  do.option("fast_math", False)),
             "add up reductions in source order"),
        Flag("-fassociative-math", do.option("reassociate_reductions")),
        Flag("-ftrapping-math", do.option("trapping_math"),
             "raise no IEEE flag that the source would not; the default up to -O2"),
        Flag("-fno-trapping-math", do.option("trapping_math", False),
             "let arithmetic run ahead of its condition, as -O3 does"),
        Flag("-frounding-math, -fsignaling-nans", do.option("rounding_math"),
             "do every real operation at run time, in the current rounding mode", True),
        Flag("-fno-rounding-math", do.option("rounding_math", False), also_for_c=True),
        *_switch("protect-parens", "protect_parentheses", "keep parentheses under -ffast-math"),
        *_switch("cx-limited-range", "limited_complex_range",
                 "divide complex numbers without scaling them", c=True),
        Flag("-fcx-fortran-rules", do.option("limited_complex_range", False), also_for_c=True),
        Flag("-flto, -flto=*", do.setting("lto"),
             "optimize across files, as one command that compiles and links them does"),
        Flag("-fno-lto", do.setting("lto", False), "optimize each file by itself"),
        *_switch("tree-vectorize", "vectorize", "do not vectorize loops", False, c=True),
        Flag("-fstrict-aliasing", do.option("strict_aliasing"),
             "assume that real and integer pointers never share storage", also_for_c=True),
        Flag("-fno-strict-aliasing", do.option("strict_aliasing", False), also_for_c=True),
    ],
    "Debugging": [
        Flag("-g, -g1, -g2, -g3, -ggdb*, -gdwarf*", do.option("debug_info"),
             "debugging information; implies -O0", also_for_c=True),
        Flag("-g0", do.option("debug_info", False), also_for_c=True),
        Flag("-fcheck=*LIST", _CHECK,
             "run-time checks: bounds, pointer, do, bits, recursion, calls, or all of these; "
             "and undefined, dangling, overflow, races"),
        Flag("-ftrapv", lambda invocation, _: _CHECK(invocation, "overflow")),
        Flag("-fbounds-check", lambda invocation, _: _CHECK(invocation, "bounds")),
        Flag("-fno-bounds-check", lambda invocation, _: _CHECK(invocation, "no-bounds")),
        Flag("-fsanitize=*LIST", do.sanitize, "address, leak or undefined", also_for_c=True),
        Flag("--coverage, -coverage, -fprofile-arcs, -ftest-coverage",
             do.together(do.option("coverage"), do.to_linker("--coverage")),
             "count how often each line runs, for gcov", also_for_c=True),
        Flag("-pg", do.together(do.option("profiling"), do.option("frame_pointers"),
                                do.to_linker("-pg")), "count calls, for gprof", also_for_c=True),
        Flag("-ffpe-trap=*LIST", do.list_of("fpe_traps", _TRAPS),
             "stop at invalid, zero, overflow, underflow, inexact, denormal"),
        Flag("-ffpe-summary=*LIST", do.exception_summary(_TRAPS),
             "the exceptions that STOP notes; the default is all but inexact"),
        *_switch("backtrace", "backtraces", "no procedures and lines after a failure", False),
        Flag("-finit-real=*VALUE", do.choice("init_real", "zero nan snan inf -inf"),
             "start local reals at zero, nan, snan, inf or -inf"),
        Flag("-finit-integer=*N", do.number("init_integer"), "start local integers at N"),
        Flag("-finit-logical=*VALUE", do.choice("init_logical", {"true": True, "false": False}),
             "start local logicals at true or false"),
        Flag("-finit-character=*N", do.number("init_character"), "fill local strings with code N"),
        Flag("-finit-local-zero", do.start_at_zero, "start all of these at zero"),
        Flag("-finit-derived", do.option("init_derived"), "and components without a default too"),
        Flag("-fdebug-prefix-map=*OLD=NEW, -ffile-prefix-map=*OLD=NEW", do.debug_prefix,
             "rename a directory in the debugging information", also_for_c=True),
        Flag("-fno-omit-frame-pointer", do.option("frame_pointers"),
             "keep frame pointers, for profilers", also_for_c=True),
        Flag("-fomit-frame-pointer", do.option("frame_pointers", False), also_for_c=True),
        Flag("-fdisable-pass=*NAME", do.disable_pass,
             "leave out an [optimization pass or loop strategy](optimizer.md)"),
        Flag("-fverify-ir", do.option("verify_ir"), "verify the IR after every pass"),
    ],
    "Hardening": [
        Flag("-fstack-protector", do.option("stack_protector", "arrays"),
             "stop when a local array overruns its frame", also_for_c=True),
        Flag("-fstack-protector-strong", do.option("stack_protector", "strong"),
             "also for any local whose address is taken", also_for_c=True),
        Flag("-fstack-protector-all", do.option("stack_protector", "all"),
             "in every procedure", also_for_c=True),
        Flag("-fno-stack-protector, -fstack-protector-explicit",
             do.option("stack_protector", "none"), also_for_c=True),
        Flag("-fcf-protection=*WHAT", do.choice("control_flow_protection", _PROTECTIONS),
             "mark code for Intel CET: full, branch, return or none", also_for_c=True),
        Flag("-fcf-protection", do.option("control_flow_protection", _PROTECTIONS["full"]),
             also_for_c=True),
        *_switch("optimize-sibling-calls", "tail_calls",
                 "no tail calls, for C callers that omit the lengths of strings", False, c=True),
    ],
    "Messages": [
        Flag("--explain", do.setting("explanation", "text"),
             "print each construct's variables, and how each loop runs"),
        Flag("--explain=json", do.setting("explanation", "json"), "the same, for tools"),
        Flag("--explain=html", do.setting("explanation", "html"),
             "the same, as a page named NAME.explain.html"),
        Flag("-w", do.setting("show_warnings", False), "no warnings", also_for_c=True),
        Flag("-Wall", do.warnings("all"), "warn of likely mistakes"),
        Flag("-Wextra", do.warnings("extra"), "and of some more"),
        Flag("-W*NAME", do.warning,
             "turn on one [warning](diagnostics.md#warnings); -Wno-NAME turns it off"),
        Flag("-Werror", do.warnings("error"), "make warnings errors; -Werror=NAME does it for one"),
        Flag("-std=*STANDARD", do.standard,
             "warn of what is outside f95, f2003, f2008, f2018 or f2023"),
        Flag("-pedantic", do.warnings("pedantic"), "warn of what is outside every standard"),
        Flag("-pedantic-errors", do.warnings("error=pedantic"), "refuse what these two report"),
        Flag("-fmax-errors=*N", do.most_errors, "show at most N errors a file; the default is 100"),
        Flag("-fdiagnostics-format=*FORMAT", do.diagnostics_format,
             "text, [sarif](diagnostics.md#sarif) or sarif-file"),
        Flag("-fdiagnostics-color=*WHEN", do.colour, "always, never or auto"),
        Flag("-fdiagnostics-color", do.setting("colour")),
        Flag("-fno-diagnostics-color", do.setting("colour", False)),
        Flag("-v, --verbose", do.setting("verbose"), "show the version and the commands run"),
    ],
    "Linking": [
        _linker_flag("-l LIBRARY", "link a library"),
        _linker_flag("-L DIR", "find libraries in DIR"),
        _linker_flag("-Wl,*FLAGS", "pass FLAGS to the linker"),
        _linker_flag("-shared", "make a shared library"),
        _linker_flag("-static", "link no shared library"),
        Flag("-fPIC, -fpic", do.option("shared_library_code"), "code for a shared library",
             also_for_c=True),
        Flag("-fvisibility=*HOW", do.choice("visibility", _VISIBILITIES),
             "`hidden` keeps what is defined out of a shared library's symbols", also_for_c=True),
        *_switch("plt", "lazy_binding", "call shared libraries through the GOT", False, c=True),
        *_switch("function-sections", "function_sections",
                 "a section for each procedure, for --gc-sections", c=True),
        *_switch("data-sections", "data_sections", "and for each variable", c=True),
        Flag("-Xlinker FLAG", do.to_linker("-Xlinker", "")),
        Flag("-rpath DIR", do.to_linker("-Xlinker", "-rpath", "-Xlinker", "")),
        *map(_linker_flag, ["-pthread", "-rdynamic", "-s", "-pie", "-no-pie", "-static-libgcc",
                            "-fuse-ld=*", "-B DIR", "-z KEYWORD", "-u SYMBOL", "-shared-libgcc",
                            "--sysroot=*"]),
    ],
    "Information": [
        Flag("--help", do.query("help"), "print this"),
        Flag("--version", do.query("version"), "print the version"),
        Flag("--doctor", do.query("doctor"), "report what is installed, and what is missing"),
        Flag("--print-link-flags", do.query("link-flags"), "what a link made by cc or c++ needs"),
        Flag("--print-include-dir", do.query("include-dir"), "where ISO_Fortran_binding.h is"),
        Flag("-dumpversion, -dumpfullversion", do.query("gnu-version")),
        Flag("-dumpmachine", do.query("-dumpmachine")),
        Flag("-print-*, --print-*", do.query("-print-")),
        Flag("-dM", do.setting("list_macros")),
    ],
    "nvfortran's flags": nvfortran.FLAGS,
    REFUSED: [
        *(_refused(spellings, reason)
          for each in ARCHITECTURES.values() for spellings, reason in each.refused_flags.items()),
        _refused("-Wp,*", "pass -D, -U, -I and -MD directly"),
        _refused("-fpack-derived, -fno-align-commons",
                 "components and COMMON are always aligned; order them by size"),
        _refused("-fshort-enums", "enumerators always have the kind of C's int"),
        _refused("-ff2c, -fsecond-underscore",
                 "the conventions of f2c and g77 are not supported; use BIND(C)"),
        *(_refused(spellings, reason) for spellings, reason in nvfortran.REFUSED.items()),
    ],
    IGNORED: [
        Flag("-std=c*, -std=gnu1*, -std=gnu2*, -std=gnu8*, -std=gnu9*", do.ignore,
             "These go to the C compiler only", also_for_c=True),
        Flag("-Wa,*, -fvisibility-inlines-hidden", do.ignore, "So do these", also_for_c=True),
        Flag(
            "-fstack-clash-protection, -fno-stack-clash-protection, -fexceptions, "
            "-fasynchronous-unwind-tables, -fPIE, -fpie, -fno-PIE, -fno-pie, -fno-PIC, -fno-pic, "
            "-mno-omit-leaf-frame-pointer",
            do.ignore,
            "Fortran code always probes its stack, can be unwound and is position independent, so "
            "these too are for C alone", also_for_c=True),
        Flag(
            "-ffree-line-length*, -fcray-pointer, -fdollar-ok, -fallow-argument-mismatch, "
            "-fallow-invalid-boz, -fall-intrinsics, -fno-second-underscore, -fno-f2c, "
            "-falign-commons, -fdec-math, -fdec-static, -fdec-include, "
            "-fdec-format-defaults, -fdec-blank-format-item, "
            "-fmax-array-constructor=*, -fmax-identifier-length=*, "
            "-mcmodel=*, -fno-finite-math-only, -fcommon, -fno-common, "
            "-static-libgfortran, -static-libquadmath",
            do.ignore, "These need no flag here, or make no difference to a valid program"),
        Flag(
            "-fno-math-errno, -fno-signed-zeros, -freciprocal-math, -ffinite-math-only, "
            "-fno-semantic-interposition, -fexternal-blas, -fblas-matmul-limit=*",
            do.ignore, "These allow a shortcut, which is not taken"),
        Flag(", ".join(each.ignored_flags for each in ARCHITECTURES.values()), do.ignore,
             "These are the default, or are left to -march"),
        Flag(
            "-frange-check, -fno-range-check, "
            "-grecord-gcc-switches, "
            "-fcheck-array-temporaries, -fopt-info*, -fdiagnostics-*, "
            "-fno-diagnostics-*, -fmessage-length=*",
            do.ignore, "These choose among gfortran's messages"),
        Flag(
            "-pipe, -mtune=*, -fmax-stack-var-size=*, "
            "-fstack-arrays, -fno-stack-arrays, -funroll-*, -fno-unroll-loops, -fpeel-loops, "
            "-funswitch-loops, -ftree-*, -fno-tree-*, -fvect-cost-model=*, -finline*, "
            "-fno-inline*, -floop-*, -fipa-*, -fno-ipa-*, -falign-functions*, -falign-loops*, "
            "-fprefetch-loop-arrays, -ffrontend-*, -fno-frontend-*, -faggressive-*, "
            "-fno-aggressive-*, -fexpensive-optimizations, -fno-expensive-optimizations, "
            "-flto-*, -fuse-linker-plugin, -fno-use-linker-plugin, "
            "-ffat-lto-objects, -fno-fat-lto-objects, -fopenacc-dim=*, "
            "-foffload-options=*, --param VALUE",
            do.ignore, "These tune the speed of gfortran's code"),
        nvfortran.IGNORED,
    ],
}
# fmt: on
