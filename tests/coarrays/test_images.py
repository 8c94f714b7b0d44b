"""Programs of several images, under both MPIs."""

import sys
from pathlib import Path

import pytest
from harness.compiler import require

HERE = Path(__file__).parent
PYFLANG = str(Path(sys.executable).with_name("pyflang"))
OPEN_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


class Job:
    def __init__(self, pyflang, mpi):
        self.pyflang, self.mpi = pyflang, mpi

    def build(self, *arguments):
        wrapper = {"PYFLANG_MPICC": f"mpicc.{self.mpi}"}
        self.pyflang.succeed("-fcoarray=lib", "-O1", *arguments, env=wrapper)

    def run(self, count, *arguments, **settings):
        command = [f"mpirun.{self.mpi}", "-n", count, "./a.out", *arguments]
        return self.pyflang.run(*command, env=OPEN_MPI_SETTINGS | settings)


@pytest.fixture(params=["openmpi", "mpich"])
def job(request, pyflang):
    require("mpifort")
    require(f"mpicc.{request.param}")
    return Job(pyflang, request.param)


# Starting a job is slow, so each program gets only the layouts that tell most about it: how many
# images there are, and how many of them share a node.
LAYOUTS = {
    "transfers": [(2, 2), (2, 1)],
    "synchronization": [(3, 2)],
    "teams": [(3, 3), (4, 2)],
    "elements": [(2, 1)],
    "objects": [(3, 2)],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_on_one_node_and_on_several(job, name):
    job.build(HERE / f"{name}.f90")
    for count, per_node in LAYOUTS[name]:
        result = job.run(count, PYFLANG_IMAGES_PER_NODE=str(per_node))
        assert result.returncode == 0, result.stderr


def test_one_image_ends_them_all(job):
    job.build(HERE / "inputs/ending.f90")
    for how, message in [
        ("error", "ERROR STOP 7"),
        ("stop", "error: image 2 has stopped"),
        ("crash", "the program received SIGSEGV"),
    ]:
        result = job.run(2, how)
        assert result.returncode and message in result.stderr and not result.stdout.count("alive")


def test_another_mpis_launcher_is_refused(job):
    job.build(HERE / "inputs/ending.f90")
    job.mpi = "mpich" if job.mpi == "openmpi" else "openmpi"
    require(f"mpirun.{job.mpi}")
    result = job.run(2)
    assert result.returncode and "not by the MPI that this program was linked" in result.stderr


def test_with_the_programs_own_mpi_calls(job):
    fortran = {"OMPI_FC": PYFLANG, "MPICH_FC": PYFLANG}
    command = [f"mpifort.{job.mpi}", "-fcoarray=lib", "-fopenmp", "-fopenacc"]
    built = job.pyflang.run(*command, HERE / "inputs/mixed.f90", env=fortran)
    assert built.returncode == 0, built.stderr
    result = job.run(2, PYFLANG_DEVICE="sim")
    assert result.stdout == "passed\n" * 2, result.stderr


def test_without_mpi_the_link_says_what_to_install(pyflang):
    pyflang.write("a.f90", "sync all\nend\n")
    result = pyflang("-fcoarray=lib", "a.f90", env={"PYFLANG_MPICC": "no-such-mpicc"})
    assert result.returncode == 1 and "install Open MPI or MPICH" in result.stderr


def test_gfortrans_library_for_one_image_needs_no_mpi(pyflang):
    pyflang.write("a.f90", "sync all\nprint '(i0)', num_images()\nend\n")
    pyflang.succeed("-fcoarray=lib", "a.f90", "-lcaf_single", env={"PYFLANG_MPICC": "none"})
    assert pyflang.run("./a.out").stdout == "1\n"
