"""The Python package from this checkout, over this build's library. Import it from here, before NumPy or astropy."""
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from programs import BUILD, NBODY, ROOT, WORKUNITS, run

LIBRARY = BUILD.resolve() / "lib" / "libhalostream.so"
HERE = Path(__file__).resolve().parent
TINY = HERE / "tiny.lua"
ORPHAN = WORKUNITS / "orphan.lua", WORKUNITS / "orphan.hist"
STRIPE = WORKUNITS / "stripe" / "astronomy_parameters.txt", WORKUNITS / "stripe" / "stars.txt"
BRIEF = [0.05, 1, 0.2, 0.2, 12, 0.2, 200]  # the point of workunits/orphan-brief

if not LIBRARY.exists():
    pytest.skip("built without the library", allow_module_level=True)
run(ROOT / "scripts" / "python-packages", BUILD.resolve(), sys.executable, cwd=ROOT, timeout=800)

PATHS = [str(ROOT / "python"), str(BUILD.resolve() / "python")]
sys.path[:0] = PATHS
os.environ.update(HALOSTREAM_LIBRARY=str(LIBRARY), PYTHONPATH=os.pathsep.join(PATHS), MPLBACKEND="agg",
                  PYTHONPYCACHEPREFIX=str(BUILD.resolve() / "python-cache"), OPENBLAS_NUM_THREADS="1")
# Compiling astropy, matplotlib and Dask again for each process would take longer than the tests.
sys.pycache_prefix, sys.dont_write_bytecode = os.environ["PYTHONPYCACHEPREFIX"], False

import halostream  # noqa: E402

__all__ = ["halostream"]

quiet = pytest.mark.filterwarnings("ignore::halostream.HalostreamWarning")


def reference(example):
    return json.loads((WORKUNITS / example / "reference.json").read_text())["scores"]


def program_scores(program, *arguments, cwd):
    """With every bit, which the printed tags lack."""
    run(program, "--result", "result.json", *arguments, cwd=cwd)
    return json.loads((cwd / "result.json").read_text())["scores"]


def tiny_data(folder):
    run(NBODY, "-f", TINY, "--seed", 9, "-z", "tiny.hist", cwd=folder)
    return folder / "tiny.hist"


def start(code, *arguments, cwd):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], cwd=cwd, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def run_on_loopback(*command, cwd):
    """In a network of its own, since MPI's launchers listen on every address that they find."""
    enter = next((enter for enter in (["unshare", "-n"], ["unshare", "-r", "-n"])
                  if subprocess.run([*enter, "true"], capture_output=True).returncode == 0), None)
    if not enter:
        pytest.skip("network namespaces are not allowed here, and a cluster's test must not run outside one")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin:/sbin",
                   "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                   "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1",
                   "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe", "OMPI_MCA_pml": "ob1"}
    return run(*enter, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command, cwd=cwd, env=environment)
