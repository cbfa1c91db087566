"""The standard streams are outputs like any other, and names behave as in other Unix tools."""
import gzip
import os
import subprocess

import pytest
from programs import run, warnings_of_short_run
from tasks import nbody_task, separation_task, tag_lines

NBODY, SEPARATION = nbody_task(60, 10), separation_task(1, 20)
OUTPUT_STATUS = {"nbody": 5, "separation": 1}
each_program = pytest.mark.parametrize("task", [NBODY, SEPARATION], ids=lambda task: task.kind)


def shell(task, folder, redirection, *flags, status=0):
    return run("bash", "-c", f'exec "$@" {redirection}', "-", task.program, *task.arguments(*flags),
               cwd=task.place(folder), status=status)


@each_program
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-", "<&- >&- 2>&-"])
def test_a_lost_score_is_a_failure_and_the_checkpoint_stays(task, redirection, tmp_path):
    shell(task, tmp_path, redirection, status=OUTPUT_STATUS[task.kind])
    done = task.run(tmp_path)
    assert "at 100.0%" in done.stdout and tag_lines(done.stderr) and not warnings_of_short_run(done.stderr)


@each_program
def test_a_score_whose_reader_has_gone_is_a_failure(task, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([task.program, *task.arguments()], cwd=task.place(tmp_path), stderr=writing)
    os.close(writing)
    assert done.returncode == OUTPUT_STATUS[task.kind] and (tmp_path / task.checkpoint).exists()


@each_program
@pytest.mark.parametrize("redirection", [">&-", "<&- >&-", ">/dev/full"])
def test_lost_progress_is_no_failure_and_lands_in_no_file(task, redirection, tmp_path):
    task.run(task.place(tmp_path), "--result", "right.json")
    shell(task, tmp_path, redirection, "--progress", "--checkpoint-every", 1, "--stop-after", 1, status=21)
    done = shell(task, tmp_path, redirection, "--progress", "--result", "given.json")
    assert not warnings_of_short_run(done.stderr)
    run(task.program, "--compare", "right.json", "given.json", cwd=tmp_path)


@pytest.mark.parametrize("flags", [["--help"], ["-t"], ["--scan", "2=10:20:2"], ["-v"], ["-z", "/dev/stdout"]], ids=str)
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_an_answer_that_stdout_cannot_take_is_a_failure(flags, redirection, tmp_path):
    assert "error: cannot write" in shell(NBODY, tmp_path, redirection, *flags, status=5).stderr


@pytest.mark.parametrize("flags", [["-m"], ["-z", ""]], ids=str)
def test_a_histogram_that_stderr_cannot_take_is_a_failure(flags, tmp_path):
    run("bash", "-c", 'exec "$@" 2>/dev/full', "-", NBODY.program, "-f", "nbody_parameters.lua", *flags, 60, 10,
        cwd=NBODY.place(tmp_path), status=5)


@each_program
@pytest.mark.parametrize("name, redirection", [("/dev/stdout", ">>log"), ("/dev/stderr", "2>>log"),
                                               ("/dev/fd/3", "3>>log"), ("/proc/self/fd/1", ">>log")])
def test_a_descriptor_is_written_from_where_it_stands(task, name, redirection, tmp_path):
    task.run(task.place(tmp_path), "--seed", 1, "-o", "right.txt")
    (tmp_path / "log").write_text("earlier\n")
    shell(task, tmp_path, redirection, "--seed", 1, "-o", name, "--result", name)
    log = (tmp_path / "log").read_text()
    assert log.startswith("earlier\n") and (tmp_path / "right.txt").read_text() in log and '"state_digest"' in log


@pytest.mark.parametrize("task, flags, name, start", [
    (NBODY, ["-o"], "bodies.txt", "simple_output"), (NBODY, ["-o"], "bodies.ecsv", "# %ECSV"),
    (NBODY, ["-z"], "model.ecsv", "# %ECSV"), (NBODY, ["--result"], "result.json", "{"),
    (NBODY, ["--report"], "report.html", "<!"), (NBODY, ["--scan", "2=10:20:2", "--fit-log"], "log.ecsv", "# %ECSV"),
    (SEPARATION, ["-o"], "labels.ecsv", "# %ECSV"), (SEPARATION, ["--mock-stars", 50], "mock.txt", "50\n"),
], ids=lambda value: getattr(value, "kind", str(value)))
def test_a_name_that_ends_in_gz_is_compressed(task, flags, name, start, tmp_path):
    task.run(task.place(tmp_path), "--seed", 1, *flags, name)
    task.run(tmp_path, "--seed", 1, *flags, f"{name}.gz")
    plain, unpacked = (tmp_path / name).read_text(), gzip.decompress((tmp_path / f"{name}.gz").read_bytes()).decode()
    assert plain[:len(start)] == unpacked[:len(start)] == start
    assert plain.count("\n") == unpacked.count("\n") and plain.splitlines()[-1] == unpacked.splitlines()[-1]
