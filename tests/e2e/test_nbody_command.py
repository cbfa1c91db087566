"""milkyway_nbody's modes, outputs and exit statuses, beyond what the conformance cases show."""
import json
import os
import pty
import re
import resource
import shutil
import subprocess

import pytest
from programs import NBODY, ROOT, run, tags

SAMPLE = ROOT / "tests" / "checkpoints" / "nbody"
WORKUNIT = ["-f", "workunit.lua", "--seed", 1]
SCORED = [*WORKUNIT, "-h", "data.hist"]
SIZE = [60, 20]


@pytest.fixture
def folder(tmp_path):
    for name in ("workunit.lua", "data.hist"):
        shutil.copy(SAMPLE / name, tmp_path)
    return tmp_path


def edit(folder, old, new):
    text = (folder / "workunit.lua").read_text()
    assert old in text
    (folder / "workunit.lua").write_text(text.replace(old, new))


def header(path):
    return dict(re.findall(r"^# (.+?) = (.*)", path.read_text(), re.M))


@pytest.mark.parametrize("arguments, status, words", [
    ([], 1, "Usage"),
    (["-j"], 1, "unknown option"),
    (["-c", "checkpoint", "-t"], 1, "-f FILE"),
    (["-s", "data.hist"], 1, "-h FILE"),
    ([*WORKUNIT, "-t", "-np", 1, "-p", 60, 20], 1, "announces 1"),
    ([*WORKUNIT, "--snapshots", 0, "frames", *SIZE], 1, "from 1"),
    ([*WORKUNIT, *SIZE], 12, "no output"),
    (["-f", "absent.lua", "-t"], 13, "absent.lua"),
    ([*WORKUNIT, "-v", "many", 20], 13, "workunit.lua"),
    ([*WORKUNIT, "-h", "workunit.lua", *SIZE], 15, "workunit.lua"),
    ([*SCORED, "-o", "absent/out", *SIZE], 5, "absent/out"),
    ([*SCORED, "-z", ".", *SIZE], 5, "folder"),
    ([*SCORED, "-z", "./data.hist", *SIZE], 5, "overwrite an input"),
    ([*SCORED, "-z", "out", "-o", "out", *SIZE], 5, "another output"),
    ([*SCORED, "-z", "out", "-o", "./out", *SIZE], 5, "another output"),
    ([*SCORED, "--result", "absent/out", *SIZE], 5, "absent/out"),
    ([*SCORED, "--snapshots", 2, "data.hist/frames", *SIZE], 5, "data.hist/frames"),
    ([*SCORED, "--validate", "absent.json", *SIZE], 1, "absent.json"),
])
def test_a_mistake_is_refused_before_the_first_step(folder, arguments, status, words):
    done = run(NBODY, *arguments, cwd=folder, status=status)
    assert words in done.stderr and "Back end" not in done.stderr and not tags(done.stderr)
    assert sorted(os.listdir(folder)) == ["data.hist", "workunit.lua"]


def test_information_goes_where_the_stock_client_puts_it(folder):
    assert re.match(r"milkyway_nbody \S+ Linux \S+ double .*\n$", run(NBODY, "--version", "-v", cwd=folder).stderr)
    assert "\ncommit " in run(NBODY, "--version", "--verbose", cwd=folder).stderr
    assert "warranty" in run(NBODY, "--copyright", cwd=folder).stderr
    assert "[-f|--input-file FILE]" in run(NBODY, "--usage", cwd=folder).stdout
    assert "Examples:" in run(NBODY, "-?", cwd=folder).stdout


def test_every_stock_flag_is_accepted(folder):
    done = run(NBODY, *SCORED, "-tiragkP", "-n0", "-w", 0, "-c", "state", "-d", 0, "--platform", 0, "--disable-opencl",
               "-u", "--visualizer-args=-f", "--visualizer-bin", "viewer", "--verbose", "--no-clean-checkpoint",
               "-np", 2, "-p", *SIZE, "--nthreads", 3, cwd=folder)
    assert "--report" in done.stderr and "100.0%" in done.stdout
    assert re.search(r"^<run_time> \d+\.\d{6} </run_time>$", done.stdout, re.M)
    assert tags(done.stderr) == tags(run(NBODY, *SCORED, *SIZE, cwd=folder).stderr)
    assert sorted(os.listdir(folder)) == ["data.hist", "state", "workunit.lua"]


def test_verifying_lists_the_settings_and_runs_nothing(folder):
    edit(folder, "theta = 0.8,", "theta = 0.8, InitialOutput = true,")
    done = run(NBODY, *SCORED, "-v", "-s", "data.hist", "-o", "out", *SIZE, cwd=folder)
    assert "calibrationRuns" in done.stdout and "is valid" in done.stdout and not tags(done.stderr)
    assert sorted(os.listdir(folder)) == ["data.hist", "initial.out", "workunit.lua"]


def test_a_histogram_is_needed_only_where_one_is_asked_for(folder):
    edit(folder, "function makeHistogram", "function unused")
    edit(folder, "theta = 0.8,", "theta = 0.8, SimpleOutput = false,")
    run(NBODY, *WORKUNIT, "-m", *SIZE, cwd=folder, status=15)
    run(NBODY, *WORKUNIT, "-v", *SIZE, cwd=folder, status=13)
    assert "lack Lambda and Beta" in run(NBODY, *WORKUNIT, "-o", "out", *SIZE, cwd=folder).stderr
    assert (folder / "out").read_text().splitlines()[3].split()[-1] == "pmdec"


def test_a_failed_comparison_prints_nan(folder):
    done = run(NBODY, "-h", "data.hist", "-s", "absent.hist", cwd=folder, status=1)
    assert tags(done.stderr) == {"search_likelihood": "nan"}


@pytest.mark.parametrize("old, new, words", [
    ("lambdaBins = 8\nbetaBins = 1", "lambdaBins = 4\nbetaBins = 2", "differ in lambdaBins"),
    ("!\n", "", "lacks the columns"),
    ("massPerParticle", "# massPerParticle", "massPerParticle is missing"),
    ("\nn = ", "\n# n = ", "n is missing"),
    ("lambdaBins = 8", "EMDRange = {100, 120}\nlambdaBins = 8", "no counts"),
])
def test_data_that_nothing_can_match_is_warned_of_before_the_first_step(folder, old, new, words):
    text = "\n" + (folder / "data.hist").read_text()
    assert old in text
    (folder / "data.hist").write_text(text.replace(old, new))
    errors = run(NBODY, *SCORED, *SIZE, cwd=folder).stderr
    assert errors.count(words) == 1 and errors.index(words) < errors.index("Back end")
    assert float(tags(errors)["search_likelihood"]) == -9999999.9


def test_a_stream_that_misses_the_grid_is_explained(folder):
    edit(folder, "lambdaStart = -6, lambdaEnd = 18", "lambdaStart = 150, lambdaEnd = 174")
    errors = run(NBODY, *SCORED, *SIZE, cwd=folder).stderr
    assert "0 of the 60 bodies" in errors and float(tags(errors)["search_likelihood_EMD"]) == -9999999.9


def test_the_stock_clients_empty_histogram_scores_as_infinite(folder):
    keys = "massPerParticle = 0.2\ntotalSimulated = 60\nlambdaBins = 8\nbetaBins = 1\n"
    rows = "".join(f"1 {3 * i - 4.5} 0 -nan inf 0 0 0 0\n" for i in range(8))
    (folder / "empty.hist").write_text("n = 0\n" + keys + rows)
    assert tags(run(NBODY, "-h", "data.hist", "-s", "empty.hist", cwd=folder).stderr) == {"search_likelihood": "-inf"}
    (folder / "empty.hist").write_text("n = 1\n" + keys + rows)
    assert "finite number" in run(NBODY, "-h", "data.hist", "-s", "empty.hist", cwd=folder, status=1).stderr


def test_a_fixed_step_count_ends_at_its_own_time(folder):
    edit(folder, "useBestLike = true,", "Nstep_control = true, Ntsteps = 5,")
    run(NBODY, *WORKUNIT, "-o", "bodies.ecsv", *SIZE, cwd=folder)
    assert float(re.search(r"time_gyr: ([^}]*)", (folder / "bodies.ecsv").read_text())[1]) == pytest.approx(0.01)


def test_an_output_that_fails_late_loses_nothing(folder):
    whole = run(NBODY, *SCORED, "-o", "whole", *SIZE, cwd=folder)
    failed = run(NBODY, *SCORED, "-o", "/dev/full", "-z", "hist", *SIZE, cwd=folder, status=5)
    assert tags(failed.stderr) == tags(whole.stderr) and (folder / "hist").exists()
    again = run(NBODY, *SCORED, "-o", "again", *SIZE, cwd=folder)
    assert "at 100.0%" in again.stdout and (folder / "again").read_text() == (folder / "whole").read_text()
    assert not list(folder.glob("nbody_checkpoint*"))


def test_outputs_may_be_streams_and_links(folder):
    (folder / "link").symlink_to("target")
    (folder / "private").touch(0o600)
    done = run(NBODY, *SCORED, "-o", "/dev/stdout", "-z", "link", "--result", "private", *SIZE, cwd=folder)
    assert (folder / "private").stat().st_mode & 0o777 == 0o600 and (folder / "private").read_text()
    assert done.stdout.startswith("simple_output = 1\n")
    assert (folder / "link").is_symlink() and "lambdaBins = 8" in (folder / "target").read_text()
    done = run(NBODY, *SCORED, "-z", "", *SIZE, cwd=folder)
    assert "# Nbody = 60" in done.stderr and done.stderr.splitlines()[-1].startswith("<search_likelihood_")


@pytest.mark.parametrize("count, steps", [(1, [20]), (2, [0, 20]), (4, [0, 6, 13, 20]), (50, range(21))])
def test_snapshots_are_evenly_spaced(folder, count, steps):
    run(NBODY, *WORKUNIT, "--snapshots", count, "a/b", "-o", "final", *SIZE, cwd=folder)
    assert sorted(os.listdir(folder / "a" / "b")) == [f"step-{step:02}.txt" for step in steps]
    assert (folder / "a" / "b" / "step-20.txt").read_text() == (folder / "final").read_text()


def test_snapshots_survive_an_interruption_on_a_device(folder):
    run(NBODY, *SCORED, "--snapshots", 21, "whole.ecsv", *SIZE, cwd=folder)
    broken = [*SCORED, "--snapshots", 21, "broken.ecsv/", "--backend", "opencl"]
    run(NBODY, *broken, "--stop-after", 34, *SIZE, cwd=folder, status=21)
    run(NBODY, *broken, *SIZE, cwd=folder)
    for step in range(21):
        whole, resumed = ((folder / f"{name}.ecsv/step-{step:02}.ecsv").read_text() for name in ("whole", "broken"))
        assert whole.startswith("# %ECSV") and re.sub("#.*", "", whole) == re.sub("#.*", "", resumed)


def test_a_calibration_pass_moves_the_bar_to_the_best_time(folder):
    """Its second pass must equal a single one whose bar has been turned to where that time puts it."""
    def bodies_and_header():
        run(NBODY, *SCORED, "-z", "hist", "-o", "bodies", *SIZE, cwd=folder)
        rows = (folder / "bodies").read_text().split("mass\n")[1]
        return [float(word) for word in re.split(r"[,\s]+", rows.strip())], header(folder / "hist")

    calibrated, calibrated_header = bodies_and_header()
    edit(folder, "calibrationRuns = 1", "calibrationRuns = 0")
    first, first_header = bodies_and_header()
    best_time = float(first_header["Evolve forward time"])
    error = float(calibrated_header["Evolve forward time"]) - best_time
    assert float(first_header["Bar Time Error"]) == pytest.approx(best_time - 0.04)
    assert float(calibrated_header["Bar Time Error"]) == pytest.approx(error)
    assert float(calibrated_header["Bar Angle Error"].split()[0]) == pytest.approx(39 * error)

    bar = re.search(r"disk2 = .*\}", (folder / "workunit.lua").read_text())[0]
    edit(folder, "startAngle = 0.49", f"startAngle = {0.49 + 39 * (best_time - 0.03)}")
    edit(folder, "   local position,", f"   potential.{bar}\n   local position,")  # the orbit back is as before
    assert bodies_and_header()[0] == pytest.approx(calibrated, abs=1e-9)
    assert first != pytest.approx(calibrated, abs=1e-3)


def test_progress_is_a_bar_on_a_terminal(folder):
    ours, theirs = pty.openpty()
    subprocess.run([NBODY, *map(str, [*SCORED, "-P", *SIZE])], cwd=folder, stdout=theirs, check=True)
    assert re.search(rb"\x1b\[\?7l\r\[#{24}\] 100.0% .*step 20 of 20, pass 2 of 2\x1b\[K\x1b\[\?7h",
                     os.read(ours, 65536)), "it is drawn with wrapping off, for narrow terminals"
    os.close(ours)
    os.close(theirs)


def test_an_estimate_runs_nothing(folder):
    def estimate(*size):
        done = run(NBODY, *SCORED, "--estimate", *size, cwd=folder)
        *figures, count, first, second = done.stdout.splitlines()
        assert [count, first, second] == ["parameters 2", f"parameter p1 {size[0]}", f"parameter p2 {size[1]}"]
        return {name: float(value) for name, value in map(str.split, figures)}

    small, large = estimate(1000, 5000), estimate(10000, 5000)
    assert small["steps"] == large["steps"] == 10000
    assert 10 * small["operations"] < large["operations"] < 100 * small["operations"]
    assert small["memory_bytes"] < large["memory_bytes"] and small["disk_bytes"] < large["disk_bytes"]
    assert sorted(os.listdir(folder)) == ["data.hist", "workunit.lua"]


def test_the_gravity_method_is_one_of_the_inputs(folder):
    def digest(*flags):
        run(NBODY, *SCORED, *flags, "--result", "result.json", *SIZE, cwd=folder)
        return json.loads((folder / "result.json").read_text())["input_digest"]

    assert digest() == digest("--gravity", "reference") != digest("--gravity", "fast")


def test_force_errors_follow_the_opening_angle(folder):
    def errors():
        text = run(NBODY, *WORKUNIT, "--force-error", 1000, 20, cwd=folder).stdout
        return [float(value) for value in re.findall(r"^(?:median|99th percentile) (.*)", text, re.M)]

    median, tail = errors()
    edit(folder, "theta = 0.8", "theta = 0.3")
    assert 0 < 10 * errors()[0] < median < tail < 0.1


def test_more_bodies_than_memory_allows_are_refused_before_the_first_step(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (10**8, 10**8))

    done = run(NBODY, *WORKUNIT, "-t", "--backend", "scalar", 250000, 20, cwd=folder, status=13, preexec_fn=limit)
    assert "250000 bodies need about" in done.stderr
