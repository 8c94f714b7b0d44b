"""A damaged program compiles or gets a located error: never a crash, never a hang."""

import gc
import io
import multiprocessing
import os
import re
import signal
from contextlib import redirect_stderr
from pathlib import Path

from harness.damage import damaged

from ftn.driver.main import main

BATCH = 250
CPU_SECONDS = 30


def pytest_generate_tests(metafunc):
    first, count = metafunc.config.getoption("seeds")
    end = first + max(count, BATCH)
    batches = [range(start, min(start + BATCH, end)) for start in range(first, end, BATCH)]
    metafunc.parametrize("seeds", batches, ids=str)


def _compile(seed):
    """What went wrong, if anything did. The file is kept in that case."""
    original, flags, text = damaged(seed)
    source = Path(f"seed{seed}{original.suffix}")
    source.write_text(text, encoding="latin-1")
    arguments = [*flags, "-O0", "-fverify-ir", "-I", str(original.parent), "-c", str(source)]
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    with redirect_stderr(io.StringIO()) as messages:
        status = main([*arguments, "-o", "damaged.o"])
    is_located = re.search(r"^\S+:\d+:\d+: error: ", messages.getvalue(), re.MULTILINE)
    for module in Path().glob("*mod"):
        module.unlink()
    if status == 0 or (status == 1 and is_located):
        source.unlink()
        return None
    return f"{source.resolve()} {' '.join(flags)}: status {status}\n{messages.getvalue()[-1500:]}"


def _work(seeds, directory, results):
    """One process compiles them all, since starting costs more than most of them do."""
    os.chdir(directory)
    os.environ["PYFLANG_DEBUG"] = "1"
    gc.freeze()
    for seed in seeds:
        results.send(_compile(seed))
        gc.collect(0)


def test_no_crash_or_hang(tmp_path, seeds):
    processes, pending, faults = multiprocessing.get_context("fork"), list(seeds), []
    while pending:
        receiver, sender = processes.Pipe(duplex=False)
        worker = processes.Process(target=_work, args=(pending, tmp_path, sender))
        worker.start()
        sender.close()
        try:
            while pending:
                faults.append(receiver.recv())
                pending.pop(0)
        except EOFError:
            worker.join()
            faults.append(f"{tmp_path}/seed{pending.pop(0)}: died with status {worker.exitcode}")
        worker.join()
    assert len(faults) == len(seeds)
    assert not any(faults), "\n".join(filter(None, faults))
