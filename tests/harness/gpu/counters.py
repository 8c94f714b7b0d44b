"""What a program would cost on a GPU, read from the emulator's log."""

from dataclasses import dataclass, field
from math import prod

WARP = 32


@dataclass
class Launch:
    kernel: str
    stream: int  # 0 is the host thread's own
    grid: tuple = ()
    block: tuple = ()
    instructions: int = 0  # of PTX, by all threads; moves and parameters are left out
    warp_instructions: int = 0  # the same, counted once for lanes that execute together
    longest_thread: int = 0  # the instructions of the thread that has most to do
    accesses: int = 0  # to global memory, counted once for a warp
    sectors: int = 0  # the 32-byte sectors that those touch
    bytes: int = 0  # that threads ask global memory for
    atomics: int = 0  # on global memory, by threads
    shared_atomics: int = 0
    local_accesses: int = 0  # by threads
    barriers: int = 0  # counted once for a block
    profile: dict = field(default_factory=dict, repr=False)  # a basic block's line: warps' visits

    @property
    def threads(self):
        return prod(self.grid) * prod(self.block)

    @property
    def busy_lanes(self):
        """The share of a warp's lanes that take part in the average instruction."""
        return self.instructions / (WARP * self.warp_instructions)

    @property
    def parallelism(self):
        """How many threads' worth of work there is beside the longest thread's."""
        return self.instructions / self.longest_thread

    @property
    def balance(self):
        """The average thread's work over the longest thread's; 1 if all do the same."""
        return self.parallelism / self.threads

    @property
    def sectors_per_access(self):
        """8 if neighbouring lanes take neighbouring real(8)s, and 32 if they are far apart."""
        return self.sectors / self.accesses


@dataclass
class Counts:
    """Each list is in the order of the program's calls. Sizes are in bytes."""

    launches: list = field(default_factory=list)
    uploads: list = field(default_factory=list)
    downloads: list = field(default_factory=list)
    allocations: list = field(default_factory=list)
    loads: list = field(default_factory=list)  # of modules: "sm_80" if machine code, or "ptx_80"
    waits: int = 0  # calls that hold the host until work that it has not yet waited for is done
    events: list = field(default_factory=list)  # "launch", "upload", "wait" and so on

    def of(self, name):
        """The launches of kernels whose names contain this: a procedure's name, or 'line12'."""
        return [launch for launch in self.launches if name in launch.kernel]


def read_counts(log):
    """From the lines of the log, as lists of words."""
    counts = Counts()
    sizes = {"upload": counts.uploads, "download": counts.downloads, "allocate": counts.allocations}
    for event, *words in log:
        if event == "ran":
            _fill(counts.launches[int(words[0])], *words[1:])
            continue
        if event == "load":
            counts.loads.append(words[0])
            continue
        counts.events.append(event)
        counts.waits += event == "wait"
        if event == "launch":
            counts.launches.append(Launch(kernel=words[3], stream=int(words[2])))
        elif event in sizes:
            sizes[event].append(int(words[0]))
    return counts


def _fill(launch, grid, block, *figures):
    launch.grid, launch.block = (tuple(map(int, shape.split(","))) for shape in (grid, block))
    for name, value in (figure.split("=") for figure in figures):
        if name.isdigit():
            launch.profile[int(name)] = int(value)
        else:
            setattr(launch, name, int(value))
