"""What is drawn on a terminal, and that nothing else changes or imports rich."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from html.parser import HTMLParser

SOURCE = """\
subroutine s(a, n)
  real :: a(n)
  !$omp parallel do
  do i = 1, n ! [red] </pre><script>&amp; \x1b[2J caf\u00e9
    a(i) = 0
  end do
end subroutine
"""


def on_terminal(pyflang, *arguments, prelude="pass"):
    imports = "import ftn.driver.main as m, ftn.driver.terminal.progress as p"
    code = f"{imports}; {prelude}; m.run()"
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100", "MAKEFLAGS": "", "NO_COLOR": ""}
    command = [sys.executable, "-c", code, *arguments]
    with subprocess.Popen(command, cwd=pyflang.directory, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode()


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def test_help_and_doctor_are_drawn_only_on_a_terminal(pyflang):
    for flag, row in (("--help", r"-o FILE +write to FILE"), ("--doctor", r"C compiler +found +/")):
        shown = on_terminal(pyflang, flag)
        assert "\x1b[1m" in shown and re.search(row, plain(shown))
    piped = pyflang.run(sys.executable, "-v", "-m", "ftn", "--help")
    assert (
        "usage" in piped.stdout
        and "\x1b" not in piped.stdout
        and "import 'rich" not in piped.stderr
    )


def test_explain_annotates_the_source(pyflang):
    pyflang.write("a.f90", SOURCE.encode())
    shown = plain(on_terminal(pyflang, "-fopenmp", "--explain", "-fsyntax-only", "a.f90"))
    assert re.search(r"4 \| +do i = 1, n ! \[red\] .*café\s+\^ do i: spread over threads", shown)
    assert "\x1b[2J" not in shown


def test_the_progress_line_is_erased_and_only_for_slow_work(pyflang):
    pyflang.write("a.f90", "end\n")
    shown = on_terminal(pyflang, "-c", "a.f90", prelude="p._PATIENCE_SECONDS = 0")
    assert "a.f90: generating code" in shown and shown.endswith("\x1b[2K") and "\n" not in shown
    assert on_terminal(pyflang, "-c", "a.f90", prelude="p._PATIENCE_SECONDS = 999") == ""


def test_the_page_keeps_the_source_as_text(pyflang):
    pyflang.write("<i>.f90", SOURCE.encode())
    pyflang.succeed("-fopenmp", "--explain=html", "-fsyntax-only", "<i>.f90")
    tags, text, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed((pyflang.directory / "<i>.explain.html").read_text("utf-8"))
    assert tags.isdisjoint({"script", "i", "link", "img"}) and "table" in tags
    assert "[red] </pre><script>&amp;  [2J café" in "".join(text)
    assert any(part.startswith("do i: spread over threads") for part in text)
