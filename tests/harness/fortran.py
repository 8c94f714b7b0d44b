"""Compiles and runs a Fortran test file as its comments say."""

import difflib
import re
import shlex
import tempfile
from functools import partial

import pytest

from ftn.driver import toolchain
from ftn.targets import NATIVE
from harness import cross, gpu
from harness.comments import Case, Comments, check_messages, file_check
from harness.compiler import Compiler, fail, require, require_routine

FORTRAN_SUFFIXES = {".f", ".for", ".f90", ".f95", ".f03", ".f08", ".cuf"}
_SEPARATE_MEMORY = re.compile("PYFLANG_DEVICE=(sim|gpu)")
_VALGRIND = [
    *("valgrind", "--quiet", "--error-exitcode=97", "--leak-check=full"),
    *("--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"),
]


class FortranFile(pytest.File):
    def collect(self):
        text = self.path.read_text(errors="replace")
        self.comments = Comments(text, "!")
        emits = re.findall(r"^\s*! EMIT(?:\((\S+)\))?: (.*)$", text, re.MULTILINE)
        for prefix, flags in emits:
            check = partial(self.check_emitted, shlex.split(flags), prefix or "CHECK")
            yield self.case(flags, check)
        if not emits or re.search(r"^\s*program\s", text, re.MULTILINE | re.IGNORECASE):
            for flags in self.comments.variants("BUILD"):
                yield self.case(" ".join(flags) or "run", partial(self.check_build, flags))
            if self.runs_on_gpu() and self.config.option.device is None and not self.gpu_flags():
                yield self.case("emulated GPU", lambda _: pytest.skip("libdevice is missing"))

    def case(self, name, check):
        def in_empty_directory():
            for program in self.comments.words("NEEDS"):
                require(program)
            for routine in self.comments.words("NEEDS-ROUTINE"):
                require_routine(routine)
            if not self.suits_machine(name):
                pytest.skip("it is particular to another machine")
            with tempfile.TemporaryDirectory() as directory:
                check(Compiler(directory))

        return Case.from_parent(self, name=name, check=in_empty_directory)

    def suits_machine(self, flags):
        target, comments = self.config.option.target, self.comments
        if target and (comments.lines("NEEDS") or comments.lines("NO-EMULATOR")):
            return False
        is_for_x86 = comments.lines("X86-ONLY") or "-march=x86" in flags
        return not is_for_x86 or cross.architecture_of(target or NATIVE) == "x86_64"

    def prepare(self, compiler, own_flags):
        """The flags of a build, and the objects of the files that it needs."""
        flags = ["-fverify-ir", "-I", self.path.parent, *shlex.split(self.config.option.flags)]
        flags += self.gpu_flags() + self.comments.words("FLAGS") + own_flags
        if target := self.config.option.target:
            flags = cross.flags_for(target, flags)
        objects = []
        for number, name in enumerate(self.comments.words("WITH")):
            objects.append(f"with{number}.o")
            plain = [flag for flag in flags if not str(flag).startswith(("-emit", "-S"))]
            compiler.succeed(*plain, "-c", self.path.parent / name, "-o", objects[-1])
        return flags, objects

    def runs_on_gpu(self):
        """A test that runs on `sim` runs on a GPU too, unless it says why it cannot."""
        settings = [word for words in self.comments.variants("ENV") for word in words]
        return not self.comments.lines("NO-GPU") and any(map(_SEPARATE_MEMORY.match, settings))

    def gpu_flags(self):
        return gpu.build_flags(self.config.option.device) if self.runs_on_gpu() else []

    def check_emitted(self, own_flags, prefix, compiler):
        flags, _ = self.prepare(compiler, own_flags)
        file_check(self.comments.text, compiler.succeed(*flags, self.path).stdout, prefix)

    def check_build(self, own_flags, compiler):
        flags, objects = self.prepare(compiler, own_flags)
        expected = self.comments.messages()
        severities = {severity for _, severity, _ in expected}
        strict = {"error"} | ({"warning"} & severities)
        if self.comments.has("NO-WARNINGS"):
            strict.add("warning")
        if "error" in severities:
            result = compiler(*flags, "-c", self.path, "-o", "test.o")
            check_messages(expected, result.stderr, strict)
            if result.returncode != 1 or (compiler.directory / "test.o").exists():
                fail(f"status {result.returncode}, or an object was left\n{result.stderr}")
            return
        runs = not self.comments.has("COMPILE-ONLY")
        result = compiler.succeed(*flags, self.path, *(objects if runs else ["-c"]), "-o", "test")
        check_messages(expected, result.stderr, strict)
        if runs:
            environments = self.environments()
            target = self.config.option.target
            for environment in environments:
                self.check_run(compiler, cross.emulator(target) if target else [], environment)
            if self.comments.has("VALGRIND") and not (toolchain.runtime_flags() or target):
                require("valgrind")
                self.check_run(compiler, _VALGRIND, environments[0])

    def environments(self):
        device, environments, on_gpu = self.config.option.device, [], []
        for count in self.comments.words("GPUS") if device == "gpu" else []:
            if gpu.installed_count() < int(count):
                pytest.skip(f"it needs {count} GPUs")
        for words in self.comments.variants("ENV"):
            environment = dict(word.split("=", 1) for word in words)
            if self.gpu_flags() and any(map(_SEPARATE_MEMORY.match, words)):
                on_gpu = [gpu.environment(device, environment, self.config.option.target)]
            if device and "PYFLANG_DEVICE" in environment:
                environment["PYFLANG_DEVICE"] = device
            if environment not in environments and environment.get("PYFLANG_DEVICE") != "gpu":
                environments.append(environment)
        return environments + on_gpu or pytest.skip("it does not run on this device")

    def expected_output(self):
        beside = self.path.with_suffix(".out")
        if beside.exists():
            return beside.read_text(errors="replace").splitlines()
        return self.comments.lines("OUTPUT") or None

    def check_run(self, compiler, wrapper, environment):
        stdin = "".join(f"{line}\n" for line in self.comments.lines("STDIN"))
        command = [*wrapper, "./test", *self.comments.words("ARGS")]
        result = compiler.run(*command, env=environment, stdin=stdin)
        problems = [
            f"standard error lacks: {text}"
            for text in self.comments.lines("STDERR")
            if text not in result.stderr
        ]
        if result.returncode != int((self.comments.lines("EXIT") or [0])[0]):
            problems.append(f"exit status {result.returncode}")
        expected = self.expected_output()
        if expected is not None:
            lines = ([x.rstrip() for x in side] for side in (expected, result.stdout.splitlines()))
            problems += difflib.unified_diff(*lines, "expected", "printed", lineterm="", n=1)
        if problems:
            heading = " ".join([*(f"{k}={v}" for k, v in environment.items()), *command])
            printed = result.stdout[-3000:] if expected is None else ""
            fail("\n".join([heading, *problems, printed, result.stderr[-6000:]]))
