"""Many evaluations at once, and --points: no score or log depends on how many ran together."""
import math
import re
import signal
import subprocess

import pandas
import pytest

from dwarfs import DWARF, simulate
from fits import STREAMS, log_rows, make_stripe, numbers, vary
from machines import mock
from programs import NBODY, SEPARATION, run, tags, wait_for

# The first parameter is the mass, and the second the number of steps.
SIZED = """
mass = tonumber(p[1])
assert(mass > 0, "no mass")
settings.timeEvolve = tonumber(p[2]) * 1e-5
settings.timestep = 1.0001e-5
"""
THREADS = ["--backend", "simd", "--nthreads", 4]
GIVEN = [12, 4]


@pytest.fixture
def dwarf(tmp_path):
    simulate(tmp_path, SIZED, "-z", "data.hist", *GIVEN)
    return [NBODY, "-f", "dwarf.lua", "-h", "data.hist", "--seed", 5]


@pytest.fixture(scope="module")
def stripe(tmp_path_factory):
    return [SEPARATION, *make_stripe(tmp_path_factory.mktemp("stripe"), STREAMS[1:2], 1000)]


def outcome(folder, *command, **options):
    """The log's rows as text and the tags, and then all of stderr."""
    done = run(*command, cwd=folder, **options)
    rows = [line for line in (folder / "fit-log.ecsv").read_text().splitlines() if not line.startswith("#")]
    return (rows, tags(done.stderr)), done.stderr


def at_once(stderr):
    found = re.search(r"Making up to (\d+) evaluations at once", stderr)
    return int(found[1]) if found else 1


@pytest.mark.parametrize("search", [
    ["--ensemble", 9], ["--scan", "1=-6:18:5", "--scan", "2=1:40:2"],
    ["--fit", "global", "--vary", "1=-5:30", "--vary", "2=1:9", "--fit-evaluations", 30, "--ensemble", 2],
], ids=["ensemble", "scan", "fit"])
def test_nbody_logs_do_not_depend_on_the_jobs(dwarf, search, tmp_path):
    alone, said = outcome(tmp_path, *dwarf, *THREADS, "--jobs", 1, *search, *GIVEN)
    assert at_once(said) == 1
    for flags, jobs in ([], 4), (["--jobs", 7], 7):
        together, said = outcome(tmp_path, *dwarf, *THREADS, *flags, *search, *GIVEN)
        assert together == alone and at_once(said) == jobs


@pytest.mark.parametrize("search, by_default", [(["--scan", "4=150:165:40"], 4), (["--fit", "local"], 1)])
def test_separation_logs_do_not_depend_on_the_jobs(stripe, search, by_default, tmp_path):
    search = [*search, *vary(STREAMS[1:2], only=[2, 3, 4])] if "--fit" in search else search
    alone, _ = outcome(tmp_path, *stripe, *THREADS, "--jobs", 1, *search)
    for flags, jobs in ([], by_default), (["--jobs", 3], 3):
        together, said = outcome(tmp_path, *stripe, *THREADS, *flags, *search)
        assert together == alone and at_once(said) == jobs


def test_a_slow_first_point_is_still_logged_first_across_stops(dwarf, tmp_path):
    (tmp_path / "points.txt").write_text("p1 p2\n12 1500\n" + "".join(f"{mass} 2\n" for mass in range(1, 9)))
    command = [*dwarf, *THREADS, "--points", "points.txt"]
    alone, _ = outcome(tmp_path, *command, "--jobs", 1)
    run(*command, "--jobs", 2, "--stop-after", 6, cwd=tmp_path, status=21)
    listing = run(NBODY, "--describe-checkpoint", "nbody_checkpoint", cwd=tmp_path).stdout
    assert re.search(r"(?m)^evaluations += 0\b", listing) and re.search(r"(?m)^early evaluations += [4-8]\b", listing)
    assert outcome(tmp_path, *command, "--jobs", 3)[0] == alone


@pytest.mark.parametrize("jobs", [1, 2])
def test_runs_in_flight_are_saved_at_a_stop_and_resume_with_any_jobs(dwarf, jobs, tmp_path):
    (tmp_path / "points.txt").write_text("p1 p2\n" + "12 1e6\n13 1e6\n14 1e6\n12 400\n")
    command = [*dwarf, *THREADS, "--points", "points.txt"]
    run(*command, "--jobs", 4, "--stop-after", 3, cwd=tmp_path, status=21)
    listing = run(NBODY, "--describe-checkpoint", "nbody_checkpoint", cwd=tmp_path).stdout
    assert re.search(r"(?m)^runs in flight += [1-3]\b", listing)

    (tmp_path / "points.txt").write_text("p1 p2\n" + "12 900\n13 900\n14 900\n12 100\n")
    alone, _ = outcome(tmp_path, *command, "--jobs", 1)
    stopped = run(*command, "--jobs", 4, "--stop-after", 3, cwd=tmp_path, status=21).stdout
    assert float(re.search(r"Stopped .* at (.*)%", stopped)[1]) >= 25
    assert outcome(tmp_path, *command, "--jobs", jobs)[0] == alone


@pytest.mark.parametrize("blow, jobs", [(signal.SIGKILL, 1), (signal.SIGKILL, 2), (signal.SIGTERM, 2)])
def test_a_kill_keeps_what_was_finished(dwarf, blow, jobs, tmp_path):
    (tmp_path / "points.txt").write_text("p1 p2\n" + "".join(f"{mass} 2\n" for mass in range(1, 7)) + "12 1e7\n" * 2)
    command = [str(word) for word in (*dwarf, *THREADS, "--jobs", jobs, "--points", "points.txt")]

    def has_saved_six():
        listing = run(NBODY, "--describe-checkpoint", "nbody_checkpoint", cwd=tmp_path, status=None).stdout
        return re.search(r"(?m)^evaluations += 6\b", listing)
    with subprocess.Popen([*command, "--checkpoint-interval", "100000"], cwd=tmp_path) as child:
        try:
            wait_for(has_saved_six)
        finally:
            child.send_signal(blow)
    assert child.returncode == -blow
    before = log_rows(tmp_path / "fit-log.ecsv")
    assert "Resumed" in run(*command, "--jobs", 1, "--stop-after", 1, cwd=tmp_path, status=21).stdout
    assert len(before) == 6 and log_rows(tmp_path / "fit-log.ecsv") == before


def test_a_body_file_that_only_some_points_read(dwarf, tmp_path):
    (tmp_path / "more.txt").write_text("ignore id x y z vx vy vz mass\n0 1 -20 -9 22 0 0 0 1\n")
    (tmp_path / "dwarf.lua").write_text(
        DWARF + SIZED + "if mass > 14 then extra = predefinedModels.manual_bodies{body_file = 'more.txt'} end")
    command = [*dwarf, *THREADS, "--scan", "1=10:20:6"]
    together, said = outcome(tmp_path, *command, *GIVEN)
    assert together == outcome(tmp_path, *command, "--jobs", 1, *GIVEN)[0] and "nan" not in "".join(together[0])


@pytest.mark.parametrize("stepping", ["fixed", "adaptive"])
def test_runs_share_a_device_and_the_cpu_takes_over_from_it(dwarf, stepping, tmp_path):
    search = ["--stepping", stepping, "--ensemble", 6, *GIVEN]
    alone, _ = outcome(tmp_path, *dwarf, *THREADS, "--jobs", 1, *search)
    on_device = [*dwarf, "--nthreads", 3, "--device", 0, "--cl-unchecked", "--cl-cache", "", "--verbose"]
    together, said = outcome(tmp_path, *on_device, *search, env=mock())
    assert together == alone and at_once(said) == 3 and said.count("Building nbody") == 1 and "OpenCL:" not in said
    together, said = outcome(tmp_path, *on_device, *search, env=mock("lost:30"))
    assert together == alone and said.count("the CPU carries on") == 1
    together, said = outcome(tmp_path, *on_device, *search, env=mock("allocation:8"))
    assert together == alone and "Going on with 1 evaluation at a time" in said
    outcome(tmp_path, *on_device, "--backend", "opencl", *search, env=mock("lost:30"), status=7)


def test_runs_that_share_a_device_move_to_the_next_together(dwarf, tmp_path):
    search = ["--ensemble", 6, *GIVEN]
    alone, _ = outcome(tmp_path, *dwarf, *THREADS, "--jobs", 1, *search)
    together, said = outcome(tmp_path, *dwarf, "--nthreads", 3, "--backend", "opencl", "--cl-unchecked", "--cl-cache",
                             "", *search, env=mock("lost:50", "AMD+speed=9000/2;AMD+speed=3000/2+sound"))
    assert together == alone and at_once(said) == 3 and said.count("OpenCL:") == 1
    assert "Going on with opencl (Mock GPU 1.0)" in said


# --points

def plain_score(dwarf, folder, seed, *parameters):
    return numbers(run(*dwarf, *THREADS, "--seed", seed, *parameters, cwd=folder), "search_likelihood")[0]


def test_each_row_is_a_plain_run_and_the_best_gives_the_tags(dwarf, tmp_path):
    rows = pandas.DataFrame({"seed": [7, 8, 1, 4294967295], "p2": 4, "p1": [-1, 11.1, 12, 30]})
    rows.to_csv(tmp_path / "points.csv")
    done = run(*dwarf, *THREADS, "--points", "points.csv", "--fit-output", "best.txt", cwd=tmp_path)
    log = log_rows(tmp_path / "fit-log.ecsv")
    assert [(row["stage"], row["seed"], row["p1"]) for row in log] == [(4, *pair) for pair in zip(rows.seed, rows.p1)]
    assert math.isnan(log[0]["likelihood"]) and "no mass" in done.stderr
    for row in log[1:]:
        plain = plain_score(dwarf, tmp_path, int(row["seed"]), row["p1"], 4)
        assert row["likelihood"] == pytest.approx(plain, abs=1e-14)
    assert "The best is row 3, with the seed 1" in done.stdout and numbers(done, "fit_parameters") == [12, 4]
    assert numbers(done, "search_likelihood") == [pytest.approx(log[2]["likelihood"], abs=1e-14)]
    assert (tmp_path / "best.txt").read_text() == "-np 2 -p 12 4\n"


@pytest.mark.parametrize("table, given", [("9 4\n15 4\n", []), ("9,4\n15,4\n", [1, 1]), ("p1\n9\n15\n", [1, 4]),
                                          ("# masses\n# p2 p1\n4 9\n4 15\n", []), ("p1\tseed\n9\t5\n15\t5\n", [1, 4]),
                                          ("# p2 p1\n# on Monday\n4 9\n4 15\n", [1, 1]),
                                          ("# Made with seed 42 by design.py\n9 4\n15 4\n", []),
                                          ("A grid of masses\np1 p2\n9 4\n15 4\n", []),
                                          ('"V1" "V2"\n"1" 9 4\n"2" 15 4\n', []),
                                          ('"p2" "p1"\n"1" 4 9\n"2" 4 15\n', [])])
def test_forms_of_table(dwarf, table, given, tmp_path):
    (tmp_path / "points.txt").write_text(table)
    run(*dwarf, *THREADS, "--points", "points.txt", *given, cwd=tmp_path)
    log = log_rows(tmp_path / "fit-log.ecsv")
    assert [(row["seed"], row["p1"], row["p2"]) for row in log] == [(5, 9, 4), (5, 15, 4)]


def test_a_log_is_a_table_of_points(dwarf, stripe, tmp_path):
    for command, search in (dwarf, ["--ensemble", 3, *GIVEN]), (stripe, ["--scan", "6=1:2:3"]):
        run(*command, *THREADS, "--fit-log", "first.ecsv", *search, cwd=tmp_path)
        assert "column" not in run(*command, *THREADS, "--points", "first.ecsv", cwd=tmp_path).stderr
        assert log_rows(tmp_path / "fit-log.ecsv") == [{**row, "stage": 4} for row in log_rows(tmp_path / "first.ecsv")]


def test_units_are_converted_and_strange_columns_named(stripe, tmp_path):
    (tmp_path / "points.csv").write_text("r_1 [pc],sigma_2\n21000,1\n")
    done = run(*stripe, *THREADS, "--points", "points.csv", cwd=tmp_path)
    assert "'sigma_2' is no search parameter" in done.stderr.replace('"', "'")
    assert log_rows(tmp_path / "fit-log.ecsv")[0]["r_1"] == 21


@pytest.mark.parametrize("table, flags, words", [
    ("mass steps\n12 4\n", GIVEN, "expected it to name seed or a parameter"),
    ("# random seed\n12 4\n", GIVEN, "may be a header"),
    ("p1,p1\n12,4\n", GIVEN, "two columns named p1"),
    ("p2\n4\n", [], "found no column p1"),
    ("12 4 7\n", GIVEN, "found 3 columns, expected 2"),
    ("p1 p2\n12 4\n13 x\n", [], "points.txt:3"),
    ("p1 p2 seed\n12 4 1.5\n", [], "as the seed"),
    ("p1 p2\n", [], "no rows"),
    ("p1 p2\n12 4\n", ["--ensemble", 2], "leave out"),
    ("p1 p2\n12 4\n", ["--fit-log", "points.txt"], "would overwrite an input"),
])
def test_refusals(dwarf, table, flags, words, tmp_path):
    (tmp_path / "points.txt").write_text(table)
    done = run(*dwarf, *THREADS, "--points", "points.txt", *flags, cwd=tmp_path, status=None)
    assert done.returncode in (1, 5) and words in done.stderr and (tmp_path / "points.txt").read_text() == table


def test_an_idle_column_is_named_and_refused_rows_do_not_hide_a_good_one(dwarf, tmp_path):
    (tmp_path / "points.txt").write_text("p1 p3\n" + "-1 1\n" * 150 + "12 2\n")
    assert "(p3) changes nothing" in run(*dwarf, *THREADS, "--points", "points.txt", *GIVEN, cwd=tmp_path).stderr


def test_seeds_that_the_workunit_ignores_are_refused(dwarf, tmp_path):
    (tmp_path / "dwarf.lua").write_text(DWARF + SIZED + "argSeed = 3")
    (tmp_path / "points.txt").write_text("seed\n1\n2\n")
    command = [*dwarf, *THREADS, "--points", "points.txt"]
    assert "--override-seed" in run(*command, *GIVEN, cwd=tmp_path, status=1).stderr
    run(*command, "--override-seed", *GIVEN, cwd=tmp_path)
    assert len({row["likelihood"] for row in log_rows(tmp_path / "fit-log.ecsv")}) == 2


def test_another_table_does_not_resume_the_checkpoint(dwarf, tmp_path):
    command = [*dwarf, *THREADS, "--points", "points.txt"]
    (tmp_path / "points.txt").write_text("9 4\n15 4\n")
    run(*command, "--stop-after", 8, cwd=tmp_path, status=21)
    (tmp_path / "points.txt").write_text("9 4\n16 4\n")
    assert "Resumed" not in run(*command, cwd=tmp_path).stdout
