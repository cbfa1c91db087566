"""A search ends on the program's bits, whatever evaluates it and however it is disturbed."""
from package import BRIEF, LIBRARY, ORPHAN, STRIPE, TINY, halostream, program_scores, quiet, run_on_loopback, tiny_data

import multiprocessing
import os
import re
import signal
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Table

from programs import NBODY, ROOT, SEPARATION, run

pytestmark = quiet

# A script gives it an executor. The workers never see the data's file, which is gone before they hear of it.
DRIVER = f"""
import os, shutil, signal, sys, halostream, numpy
from concurrent.futures import Executor, ThreadPoolExecutor

class Killer(Executor):
    '''Kills a process when the search has submitted so many tasks.'''
    def __init__(self, pool, victim, count):
        self.pool, self.victim, self.count = pool, victim, count

    def submit(self, *task):
        self.count -= 1
        if self.count == 0:
            os.kill(self.victim, signal.SIGKILL)
        return self.pool.submit(*task)

def fit(executor, **options):
    model = halostream.NBody({str(TINY)!r}, shutil.copy(sys.argv[1], "data"))
    os.unlink("data")
    numpy.save("samples", halostream.fit(model, "posterior", seed=2, executor=executor, **options).samples.as_array())
"""

UNDER_MPI = """
if __name__ == "__main__":
    from mpi4py import MPI, futures
    with futures.MPIPoolExecutor() as pool:
        fit(pool)
    print(MPI.COMM_WORLD.size)
"""

UNDER_DASK = """
if __name__ == "__main__":
    from distributed import Client
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        victim = min(client.run(os.getpid).values())
        fit(Killer(client.get_executor(), victim, 75))
        print(victim in client.run(os.getpid).values())
"""

# The real library, but for one function.
LATER_RELEASE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <halostream.h>
void hs_get_search_state(hs_search *search, hs_search_state *state)
{
    ((void (*)(hs_search *, hs_search_state *))dlsym(RTLD_NEXT, "hs_get_search_state"))(search, state);
    state->revision += 100;
}
"""


class Inline(Executor):
    """Runs each task as it comes, unless `fault` gives an exception for its number."""

    def __init__(self, fault=lambda number: None):
        self.fault, self.tasks = fault, []

    def submit(self, function, task):
        self.tasks.append(task)
        future = Future()
        if failure := self.fault(len(self.tasks)):
            future.set_exception(failure)
        else:
            future.set_result(function(task))
        return future


class Relieved(Executor):
    """A second pool takes over after so many tasks."""

    def __init__(self, first, second, count):
        self.pools, self.count, self.tasks = (first, second), count, []

    def submit(self, function, task):
        self.tasks.append(task)
        return self.pools[len(self.tasks) > self.count].submit(function, task)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tiny_data(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def model(data):
    return halostream.NBody(TINY, data)


@pytest.fixture(scope="module")
def program(data):
    """The folder in which the program has found the posterior, and what it printed."""
    return data.parent, run(NBODY, "-f", TINY, "-h", data, "--seed=2", "--fit=posterior", "--fit-samples=samples.ecsv",
                            cwd=data.parent).stdout


@pytest.fixture(scope="module")
def wanted(program):
    return Table.read(program[0] / "samples.ecsv").as_array().tobytes()


def posterior(model, **options):
    return halostream.fit(model, "posterior", seed=2, **options)


def samples_of(model, **options):
    return posterior(model, **options).samples.as_array().tobytes()


def test_one_process_gives_the_programs_posterior(model, program, wanted):
    folder, printed = program
    fit = posterior(model)
    assert fit.samples.as_array().tobytes() == wanted and fit.samples["starRadius"].unit == u.pc
    assert fit.evaluations.as_array().tobytes() == Table.read(folder / "fit-log.ecsv").as_array().tobytes()
    assert str(fit) in printed and "starMass" in fit._repr_html_()
    assert fit.varied == ["starMass", "starRadius"] and fit.values["age"] == 0.3
    assert np.sqrt(np.diag(fit.covariance)).tolist() == list(fit.errors.values())
    assert f"is {fit.statistics['chi_squared']:.1f} for" in printed
    assert [axes.get_xlabel() for axes in fit.plot().axes] == ["", "starMass [solMass]", "starRadius [pc]"]


def test_three_mpi_ranks_give_the_same_samples(data, wanted, tmp_path):
    (tmp_path / "fit.py").write_text(DRIVER + UNDER_MPI)
    done = run_on_loopback("mpirun", "-n", 3, sys.executable, "-m", "mpi4py.futures", "fit.py", data, cwd=tmp_path)
    assert done.stdout == "3\n" and np.load(tmp_path / "samples.npy").tobytes() == wanted


def test_dask_gives_the_same_samples_though_a_worker_is_killed(data, wanted, tmp_path):
    (tmp_path / "fit.py").write_text(DRIVER + UNDER_DASK)
    done = run_on_loopback(sys.executable, "fit.py", data, cwd=tmp_path)
    assert done.stdout == "False\n" and np.load(tmp_path / "samples.npy").tobytes() == wanted


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_two_fits_can_share_a_pool_and_a_folder(pool, data, wanted, tmp_path):
    with pool(2) as workers, ThreadPoolExecutor(2) as drivers:
        workers.submit(int).result()  # a process pool forks now, before there are threads
        fits = [drivers.submit(samples_of, halostream.NBody(TINY, data), executor=workers, checkpoint=tmp_path / "ck",
                               checkpoint_interval=0.05) for _ in range(2)]
        assert [fit.result() for fit in fits] == [wanted, wanted]
    assert os.listdir(tmp_path) == ["ck"]


def test_the_model_travels_at_first_and_to_a_new_worker(model, wanted):
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        pool = Relieved(first, second, 70)
        assert samples_of(model, executor=pool) == wanted
    carried = [number for number, task in enumerate(pool.tasks) if task.setup]
    assert carried[:60] == list(range(60)) and 70 < carried[60] and carried[-1] < 120 < len(pool.tasks)


def test_the_runs_that_took_longest_go_first_in_later_rounds(model, wanted):
    class HeavyIsSlow(Inline):
        def submit(self, function, task):
            return super().submit(lambda task: function(task)._replace(seconds=task.point[0]), task)

    pool = HeavyIsSlow()
    assert samples_of(model, executor=pool) == wanted
    masses = [task.point[0] for task in pool.tasks[60:90]]
    assert min(masses[:10]) > max(masses[-10:])


def test_failed_tasks_are_submitted_again(model, wanted):
    with pytest.warns(halostream.HalostreamWarning, match="submitted again: OSError: lost"):
        assert samples_of(model, executor=Inline(lambda number: number in range(70, 300, 17) and OSError("lost"))) \
            == wanted


def test_a_task_that_keeps_failing_ends_the_fit_and_loses_nothing(model, wanted, tmp_path):
    failing = Inline(lambda number: number > 75 and OSError("lost"))
    with pytest.raises(halostream.WorkerError, match="no retries left: OSError: lost"):
        posterior(model, executor=failing, retries=2, checkpoint=tmp_path / "fit.ck")
    assert max(sum(task.seed == failed.seed for task in failing.tasks) for failed in failing.tasks[75:]) == 3
    rest = Inline()
    assert samples_of(model, executor=rest, checkpoint=tmp_path / "fit.ck") == wanted
    seeds = {task.seed for task in rest.tasks}
    assert failing.tasks[75].seed in seeds and not seeds & {task.seed for task in failing.tasks[:75]}


def test_a_broken_pool_ends_the_fit(model):
    with ProcessPoolExecutor(1) as pool, pytest.raises(halostream.WorkerError, match="takes no more tasks"):
        os.kill(pool.submit(os.getpid).result(), signal.SIGKILL)
        posterior(model, executor=pool)


def test_a_killed_driver_resumes_with_or_without_an_executor(model, data, wanted, tmp_path):
    code = DRIVER + "fit(Killer(ThreadPoolExecutor(1), os.getpid(), 75), checkpoint='fit.ck', checkpoint_interval=0)"
    run(sys.executable, "-c", code, data, cwd=tmp_path, status=-signal.SIGKILL)
    (tmp_path / "copy.ck").write_bytes((tmp_path / "fit.ck").read_bytes())
    rest, none = Inline(), Inline()
    assert samples_of(model, executor=rest, checkpoint=tmp_path / "copy.ck") == wanted
    assert min(task.seed for task in rest.tasks) > 60  # each run has the next seed
    assert samples_of(model, checkpoint=tmp_path / "fit.ck", checkpoint_interval=0.01) == wanted
    assert samples_of(model, executor=none, checkpoint=tmp_path / "fit.ck") == wanted and not none.tasks


def test_a_worker_with_another_revision_is_refused(model, tmp_path, monkeypatch):
    run("cc", "-shared", "-fPIC", f"-I{ROOT}/library", "-x", "c", "-", "-o", "later.so", f"-L{LIBRARY.parent}",
        f"-Wl,-rpath,{LIBRARY.parent},--no-as-needed", "-lhalostream", input=LATER_RELEASE, cwd=tmp_path)
    monkeypatch.setenv("HALOSTREAM_LIBRARY", str(tmp_path / "later.so"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with pytest.raises(halostream.WorkerError, match=r"has physics revision 10(\d), and this search has \1\."):
            posterior(model, executor=pool)


def test_a_file_that_is_not_this_searchs_checkpoint_is_left_alone(model, tmp_path):
    halostream.fit(model, ensemble=2, checkpoint=tmp_path / "other")
    (tmp_path / "notes").write_text("a year's work")
    for name, part in ("other", "other options"), ("notes", "damaged"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(halostream.InputError, match=f"{name}: .*{part}"):
            posterior(model, checkpoint=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    halostream.fit(model, "local", vary=["starMass"], evaluations=5, checkpoint=tmp_path / "short")
    with pytest.raises(halostream.InputError, match="`evaluations` included. To start afresh"):
        halostream.fit(model, "local", vary=["starMass"], evaluations=50, checkpoint=tmp_path / "short")
    unused = Inline()
    with pytest.raises(FileNotFoundError, match="cannot write the checkpoint"):
        posterior(model, executor=unused, checkpoint=tmp_path / "absent" / "fit.ck")
    assert not unused.tasks


@pytest.mark.parametrize("executor", [None, Inline()])
def test_a_stripes_fit_and_scan_are_the_programs(executor, tmp_path):
    tags = program_scores(SEPARATION, "-f", "-a", STRIPE[0], "-s", STRIPE[1], "--fit=local", "--vary=q=0.4:0.8",
                          "--vary=r_1=20:40", "--scan=f=0.99:1:3", cwd=tmp_path)
    fit = halostream.fit(halostream.Stripe(*STRIPE, modfit=True), "local", scan={"f": (0.99, 1, 3)}, executor=executor,
                         vary={"q": (0.4, 0.8), "r_1": [20000, 40000] * u.pc})
    assert list(fit.values.values()) == tags["fit_parameters"] and fit.samples is None
    assert fit.covariance.ravel().tolist() == tags["fit_covariance"] and [fit.statistics["bic"]] == tags["fit_bic"]
    assert fit.evaluations.as_array().tobytes() == Table.read(tmp_path / "fit-log.ecsv").as_array().tobytes()
    assert fit.plot().axes[0].lines[1].get_ydata()[-1] == max(fit.evaluations["likelihood"])


def test_a_workunit_without_declarations_can_be_fitted(tmp_path):
    tags = program_scores(NBODY, "-f", ORPHAN[0], "-h", ORPHAN[1], "--seed=1", "--fit=local", "--vary=5=6:20:log",
                          "--fit-evaluations=4", "--ensemble=2", *BRIEF, cwd=tmp_path)
    fit = halostream.fit(halostream.NBody(*ORPHAN, parameters=BRIEF), "local", vary={"p5": (6, 20, "log")},
                         evaluations=4, ensemble=2)
    assert list(fit.values.values()) == tags["fit_parameters"]
    assert [fit.statistics["ensemble_mean"]] == tags["ensemble_mean"]
    bare = halostream.fit(halostream.NBody(*ORPHAN), "local", vary={"p1": (0.001, 0.003)}, evaluations=2)
    assert bare.evaluations["p1"][0] == 0.002
    with pytest.raises(halostream.InputError, match=re.escape("parameters=[")):
        halostream.fit(halostream.NBody(*ORPHAN), "local", vary={"p5": (6, 20)})


@pytest.mark.parametrize("options, part", [
    ({"method": "mcmc"}, "posterior"), ({}, "needs --fit"), ({"method": "local", "vary": {1: (1, 2)}}, "name of a"),
    ({"method": "local", "vary": {"age": 3}}, "(MIN, MAX)"), ({"method": "local", "vary": {"age": (2, 1)}}, "smaller"),
    ({"method": "local", "vary": {}}, "empty"), ({"method": "posterior", "evaluations": 5}, "at least 90"),
    ({"ensemble": 2, "executor": map}, "get_executor"), ({"ensemble": 2, "executor": Inline(), "jobs": 2}, "jobs")])
def test_a_wrong_search_gets_a_message(options, part, model):
    with pytest.raises(halostream.InputError, match=re.escape(part)):
        halostream.fit(model, **options)
