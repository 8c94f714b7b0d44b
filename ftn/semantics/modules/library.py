"""The modules that one compilation knows: its own, those in files, and the intrinsic ones."""

import os
from functools import partial
from pathlib import Path

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.modules import files, intrinsic
from ftn.semantics.modules.files import Dependency, Module
from ftn.semantics.modules.gfortran import reader as gfortran
from ftn.support.diagnostics import AlreadyReportedError, CompileError, did_you_mean
from ftn.support.source import Location

_GZIP_MAGIC = b"\x1f\x8b"


class Library:
    def __init__(self, ctx: Context, analyze: intrinsic.Analyze) -> None:
        self._ctx = ctx
        self._analyze = analyze
        self._modules: dict[tuple[str, bool], Module] = {}
        self._loading: set[str] = set()
        self.addresses: files.Addresses = {}
        self.failed: set[str] = set()  # modules of this file that had errors
        # The symbols of gfortran's files, each of which repeats what it has from other modules.
        self._foreign_symbols: dict[tuple[str, str], tree.Symbol] = {}
        options = ctx.options
        source_dir = os.path.dirname(ctx.unit.path) or "."
        self._directories = [".", source_dir, *options.include_dirs, options.module_dir]
        self._directories[:0] = options.first_module_dirs

    def define(self, key: str, scope: tree.Scope, loc: Location, has_submodules: bool) -> None:
        """Add a module of this source file, and give the unit its module file."""
        unit = self._ctx.unit
        if files.file_name(key) in unit.module_files:
            raise CompileError(loc, f"module '{scope.name}' is defined twice")
        path = os.path.join(self._ctx.options.module_dir, files.file_name(key))
        if self._ctx.diagnostics.has_errors:
            self._register(Module(key, path, "", scope, lambda _: scope))
            return
        module, content = files.write(
            key, path, scope, unit.requires, self.addresses, private=has_submodules
        )
        unit.module_files[files.file_name(key)] = content
        if has_submodules:
            unit.module_files[f"{key}.smod"] = content  # build files for gfortran expect one
        if "@" in key and self._ctx.options.nvfortran_module_names:
            unit.module_files[f"{key.replace('@', '-')}.mod"] = content  # and CMake this one
        self._register(module)

    def find(self, key: str, loc: Location, is_intrinsic: bool | None = None) -> Module:
        """The module that a USE or SUBMODULE statement names."""
        if key in self.failed:
            raise AlreadyReportedError
        module = self._find(key, loc, is_intrinsic, [])
        if module is None:
            raise CompileError(loc, self._not_found(key, is_intrinsic))
        if module.intrinsic and key.startswith("ieee_"):
            self._ctx.options.ieee_names.add(key)
        return module

    def _find(
        self, key: str, loc: Location, is_intrinsic: bool | None, hints: list[str]
    ) -> Module | None:
        if not is_intrinsic and (key, False) in self._modules:
            return self._modules[key, False]
        has_intrinsic = is_intrinsic is not False and intrinsic.exists(key)
        for directory in [] if is_intrinsic else [*self._directories, *hints]:
            path = os.path.normpath(os.path.join(directory, files.file_name(key)))
            if os.path.isfile(path):
                content = _read(path, loc)
                # Another compiler's omp_lib.mod may lie in a directory named with -I.
                if content.startswith(files.MAGIC) or not has_intrinsic:
                    self._ctx.options.files_read.append(path)
                    return self._register(self._decode(key, path, content, loc))
        if has_intrinsic and (key, True) not in self._modules:
            content = intrinsic.compiled(key, loc, self._analyze)
            module = self._decode(key, files.file_name(key), content, loc)
            module.intrinsic = True
            intrinsic.add_procedures(module.scope, loc)
            intrinsic.hide_missing_reals(module.scope)
            intrinsic.adopt_default_integer(module.scope, self._ctx.default_integer)
            self._register(module)
        return self._modules[key, True] if has_intrinsic else None

    def _register(self, module: Module) -> Module:
        self._modules[module.key, module.intrinsic] = module
        self._ctx.use_resolver.add_module(module.scope)
        return module

    def _decode(self, key: str, path: str, content: bytes, loc: Location) -> Module:
        if content.startswith(_GZIP_MAGIC):
            return gfortran.Reader(
                key, path, content, loc, self._ctx, self._foreign_symbols, self.addresses
            ).module
        if not content.startswith(files.MAGIC):
            message = f"'{path}' was written by another compiler; recompile '{key}' with pyflang"
            raise CompileError(loc, message)
        if key in self._loading:
            raise CompileError(loc, f"module '{key}' depends on itself; remove '{path}'")
        self._loading.add(key)
        try:
            find = partial(self._dependency, key, path, loc)
            return files.Reader(key, path, content, loc, self.addresses, find).module
        finally:
            self._loading.remove(key)

    def _dependency(self, user: str, path: str, loc: Location, needed: Dependency) -> Module:
        hint = os.path.join(os.path.dirname(path), needed.directory)
        module = self._find(needed.key, loc, needed.intrinsic, [hint, os.path.dirname(path)])
        if module is None:
            raise CompileError(loc, f"'{path}' needs another: {self._not_found(needed.key, False)}")
        if module.digest != needed.digest:
            raise CompileError(
                loc,
                f"'{path}' is stale: module '{needed.key}' has changed since it was written; "
                f"recompile the source of '{user}'",
            )
        return module

    def _not_found(self, key: str, is_intrinsic: bool | None) -> str:
        known = intrinsic.available()
        if is_intrinsic:
            return f"there is no intrinsic module '{key}'{did_you_mean(key, known)}"
        known += [name for name, _ in self._modules]
        known += [path.stem for d in self._directories for path in Path(d).glob("*.mod")]
        advice = "; compile its source first, or name its directory with -I"
        hint = did_you_mean(key, set(known) - {key}) or advice
        return f"cannot find the module file '{files.file_name(key)}'{hint}"


def _read(path: str, loc: Location) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise CompileError(loc, f"cannot read '{path}': {error.strerror}") from error
