"""The commands of docs/users/python.md work. test_python_install.py has its pip command."""
from package import TINY, halostream, run_on_loopback

import inspect
import re
import shutil
import sys

import numpy as np
import pytest
from astropy.table import Table

from programs import NBODY, ROOT, WORKUNITS, run

MANUAL = (ROOT / "docs" / "users" / "python.md").read_text()


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """The folder in which the Python was run. A posterior of the real showcase takes too long."""
    folder = shutil.copytree(WORKUNITS, tmp_path_factory.mktemp("manual") / "workunits")
    shutil.copy(TINY, folder / "showcase/showcase.lua")
    run(NBODY, "-f", TINY, "-z", "showcase/data.ecsv", cwd=folder)
    code = "import numpy; numpy.random.seed(0)\n"
    code += "".join(block for block in blocks("python") if not block.startswith("# fit.py"))
    code += "np.savez('emcee', chain=chain, peak=[best.values[name] for name in best.varied], cov=best.covariance)"
    run(sys.executable, "-c", code, cwd=folder)
    return folder


def test_emcee_finds_the_fits_peak_and_width(session):
    """The chain has about 60 independent samples. Decimal logarithms would widen it by half."""
    saved = np.load(session / "emcee.npz")
    errors = np.sqrt(np.diag(saved["cov"]))
    assert np.all(abs(saved["chain"].mean(axis=0) - saved["peak"]) < errors)
    assert np.all(abs(np.log(saved["chain"].std(axis=0) / errors)) < np.log(1.5))
    assert (session / "orphan.pdf").read_bytes().startswith(b"%PDF")


def test_the_cluster_script_runs_under_mpirun(session):
    [script] = [block for block in blocks("python") if block.startswith("# fit.py")]
    [command] = [block for block in blocks("sh") if block.startswith("mpirun")]
    (session / "fit.py").write_text(script)
    assert "Posterior, after" in run_on_loopback("sh", "-c", command, cwd=session).stdout
    assert Table.read(session / "samples.ecsv").colnames == ["starMass", "starRadius"]
    assert (session / "corner.pdf").exists() and (session / "fit.ck").exists()
    assert blocks("slurm")[0].endswith(command.replace("mpirun -n 3", "srun"))


def test_the_reference_has_every_name():
    names = set(halostream.__all__)
    for function in halostream.fit, halostream.NBody, halostream.Stripe:
        names |= set(inspect.signature(function).parameters) - {"options"}
    for kind in halostream.NBody, halostream.Stripe, halostream.Run, halostream.Fit:
        names |= {name for name in dir(kind) if not name.startswith("_")}
    assert not names - set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", MANUAL))))
