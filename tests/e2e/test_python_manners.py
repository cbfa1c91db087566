"""The package shares its process: with Ctrl-C, other threads, forks and another locale."""
from package import BRIEF, ORPHAN, STRIPE, TINY, halostream, quiet, reference, run_on_loopback, start, tiny_data

import gc
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from machines import mock
from programs import ROOT, run, wait_for

pytestmark = quiet

FORKED_AFTER_OPENCL = """
import multiprocessing, sys, warnings, halostream
warnings.simplefilter("ignore")
def score(**options):
    return halostream.Stripe(*sys.argv[1:], **options).score()
def child():
    try:
        score(backend="opencl")
    except halostream.HostError as error:
        print(error)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        own = score(device=0)
    print(caught[0].message, own == wanted, sep="\\n")
wanted = score(device=0)
process = multiprocessing.get_context("fork").Process(target=child)
process.start()
process.join(60)
process.kill()
"""

IN_A_NOTEBOOK = """
import sys
from jupyter_client.manager import run_kernel
CELL = "import halostream; halostream._progress.DELAY_SECONDS = 0; halostream._calls.WAIT_SECONDS = 1e-4"
def show(message):
    print(message["content"].get("text") or list(message["content"].get("data", ())))
with run_kernel() as kernel:
    kernel.execute_interactive(f"{CELL}; halostream.NBody({sys.argv[1]!r}).run().plot()", output_hook=show, timeout=300)
"""

# Each call would last for hours. The bar shows that it is under way.
INTERRUPTED = """
import sys, halostream
from concurrent.futures import ThreadPoolExecutor
model = halostream.NBody(sys.argv[1], sys.argv[2], progress=True, set={"age": 1e4}, lua_budget=100)
before = model.score({"age": 0.3})
try:
    with ThreadPoolExecutor(2) as pool:
        eval(sys.argv[3])
except KeyboardInterrupt:
    print("stopped", model.score({"age": 0.3}) == before)
"""

WITH_A_COMMA = """
import locale, sys, halostream
locale.setlocale(locale.LC_ALL, "de_DE.ISO-8859-1")
point = eval(sys.argv[3])
model = halostream.NBody(sys.argv[1], sys.argv[2], nthreads=2)
print(model.score(point).total, model.score_many([point] * 2)[1], locale.str(0.5))
"""


@pytest.mark.parametrize("call", ["model.run()", "halostream.fit(model, ensemble=4, checkpoint='fit.ck')",
                                  "halostream.fit(model, ensemble=4, executor=pool)"])
def test_long_work_shows_a_bar_and_ctrl_c_stops_it(call, tmp_path):
    with start(INTERRUPTED, TINY, tiny_data(tmp_path), call, cwd=tmp_path) as child:
        try:
            shown = ""
            while "%|" not in shown:
                shown += child.stderr.read(1) or pytest.fail(shown)
            child.send_signal(signal.SIGINT)
            printed, complaints = child.communicate(timeout=60)
        finally:
            child.kill()
    assert printed == "stopped True\n" and "Traceback" not in complaints and "Exception" not in complaints


def test_other_threads_run_during_a_call(tmp_path):
    """The workunit's body file is a pipe, so the call cannot end until Python has written to it."""
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "piped.lua").write_text(f"""
        function makeContext() return NBodyCtx.create{{ timeEvolve = 0.01, timestep = 0.01, eps2 = 1, theta = 1 }} end
        function makePotential() return nil end
        function makeBodies() return predefinedModels.manual_bodies{{ body_file = "{tmp_path}/pipe" }} end""")
    code = ("import halostream, pathlib, threading\n"
            "threading.Timer(0.2, pathlib.Path('pipe').write_text, ['1 7 10 1 2 30 40 50 0.5']).start()\n"
            "print(halostream.NBody('piped.lua').run().bodies['id'][0])")
    assert run(sys.executable, "-c", code, cwd=tmp_path, timeout=60).stdout == "7\n"


def test_threads_may_share_a_model_or_have_their_own():
    shared = halostream.NBody(*ORPHAN, parameters=BRIEF)
    with ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda i: (shared if i % 2 else halostream.NBody(*ORPHAN)).score(BRIEF).total, range(8))
    assert set(totals) == {reference("orphan-brief")["search_likelihood"]}


def test_a_model_works_in_a_forked_child():
    stripe = halostream.Stripe(*STRIPE, modfit=True, nthreads=2)
    wanted = stripe.score()
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(0 if stripe.score() == wanted else 1))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_forked_child_does_without_its_parents_opencl(tmp_path):
    done = run(sys.executable, "-c", FORKED_AFTER_OPENCL, *STRIPE, cwd=tmp_path, env=mock(), timeout=120)
    refusal, warning, is_same = done.stdout.splitlines()
    assert "spawn start method" in refusal and "the CPU carries on" in warning and is_same == "True"


def test_a_notebook_shows_a_plot_once_and_a_bar_without_complaint(tmp_path):
    printed = run_on_loopback("env", "-u", "MPLBACKEND", f"HOME={tmp_path}", sys.executable, "-c", IN_A_NOTEBOOK, TINY,
                              cwd=tmp_path).stdout
    assert printed.count("image/png") == 1 and "%|" in printed and "Warning" not in printed


def test_a_users_script_passes_a_type_check(tmp_path):
    (tmp_path / "script.py").write_text("import halostream, numpy\n"
                                        "model: halostream.Model = halostream.NBody('a', parameters=numpy.ones(2))\n")
    plain = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(sys.executable, "-m", "mypy", "--config-file", ROOT / "setup.cfg", "script.py", cwd=tmp_path,
        env={**plain, "MYPYPATH": ROOT / "python"})


def test_a_dropped_model_ends_its_threads():
    def count():
        return len(os.listdir("/proc/self/task")) - threading.active_count()

    gc.collect()
    before = count()
    stripe = halostream.Stripe(*STRIPE, nthreads=8)
    stripe.score()
    assert count() > before
    del stripe
    wait_for(lambda: count() <= before, 20)


def test_a_decimal_comma_changes_nothing(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE.ISO-8859-1", cwd=tmp_path)
    done = run(sys.executable, "-c", WITH_A_COMMA, *ORPHAN, BRIEF, cwd=tmp_path,
               env={**os.environ, "LOCPATH": tmp_path})
    assert done.stdout == "{0} {0} 0,5\n".format(reference("orphan-brief")["search_likelihood"])


def test_a_missing_library_is_explained(tmp_path):
    done = run(sys.executable, "-c", "import halostream", cwd=tmp_path, status=1,
               env={**os.environ, "HALOSTREAM_LIBRARY": "absent.so"})
    assert "ImportError: cannot load Halostream's library: absent.so" in done.stderr
