"""The package shares its process: with Ctrl-C, other threads, forks and another locale."""
from package import BRIEF, ORPHAN, STRIPE, TINY, halostream, quiet, reference, start, tiny_data

import gc
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from programs import run, wait_for

pytestmark = quiet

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
