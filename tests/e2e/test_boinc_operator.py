"""Work goes from submission to a table of results, in a stand-in project that was deployed from the archive."""
import json
import os
import re
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from astropy.table import Table
from boinc_server import TRY_LATER, Server, unpack_archive
from programs import run
from tasks import BODY, Task, nbody_task, separation_task

NBODY, SEPARATION = nbody_task(), separation_task()


@pytest.fixture(scope="module")
def archive(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return unpack_archive(tmp_path_factory.mktemp("archive"))


@pytest.fixture
def server(archive: Path, tmp_path: Path) -> Server:
    server = Server(tmp_path / "the project")
    server.deploy(archive)
    server.open()
    return server


@pytest.fixture
def declared(tmp_path: Path) -> Task:
    """Its workunit declares starMass, starRadius and age."""
    workunit = Path(__file__).resolve().with_name("tiny.lua")
    run(NBODY.program, "-f", workunit, "--seed", 9, "-z", "data", cwd=tmp_path)
    return replace(NBODY, parameters=(), files={"nbody_parameters.lua": workunit.read_text(),
                                                "histogram.txt": (tmp_path / "data").read_text()})


def submit(server: Server, task: Task, name: str, *words: object, **options: Any) -> subprocess.CompletedProcess[str]:
    return run("bin/halostream_submit", task.kind, name, *list(task.files)[:2], *words, cwd=task.place(server.folder),
               **options)


def collect(server: Server, batch: int, *words: str, status: int = 0) -> tuple[Table, str]:
    said = run("bin/halostream_collect", batch, "table.ecsv", *words, cwd=server.folder, status=status).stdout
    return Table.read(server.folder / "table.ecsv"), said


def write(server: Server, name: str, text: str) -> str:
    (server.folder / name).write_text(text)
    return name


@pytest.mark.parametrize("task, flags", [(NBODY, ["--seed", 1]), (SEPARATION, ["-f"])], ids=["nbody", "separation"])
def test_submitted_work_runs_and_is_validated_and_stored(server: Server, task: Task, flags: list[object]) -> None:
    submit(server, task, "wu", *flags, "-np", len(task.parameters), "-p", *task.parameters)
    work = server.work()["wu"]
    assert work["logical"] == list(task.files) and not any(work["sticky"])
    assert 1e4 < work["rsc_fpops_est"] < work["rsc_fpops_bound"]
    assert work["rsc_memory_bound"] > 1e6 and work["rsc_disk_bound"] > 5e7
    assert [work[key] for key in ("min_quorum", "target_nresults", "max_error_results", "max_total_results")] == [
        2, 2, 6, 12]

    result, host = server.compute("wu", 0), server.folder / "tmp_host"
    (host / "log").write_text(task.run(task.place(host)).stderr)
    (host / "cut").write_text(result.read_text()[:-20])
    (host / "empty").touch()
    (host / "other").write_text(json.dumps({**json.loads(result.read_text()), "state_digest": "0" * 16}))
    calls: list[tuple[str, list[object], int]] = [
        ("check", [result], 0), ("check", ["cut"], 1), ("check", ["log"], 1), ("check", ["empty"], 1),
        ("compare", [result, result], 0), ("compare", [result, "other"], 20), ("compare", [result, "cut"], 1),
        ("store", [7, result], 0), ("store", [8, "other"], 0), ("store", ["--error", 8, "wu", 7, 0], 0)]
    for script, files, status in calls:
        run(f"../bin/halostream_{script}", *files, cwd=host, status=status)
    assert (server.folder / "results" / "7.json").read_text() == result.read_text()
    assert (server.folder / "results" / "8.json").read_text() == (host / "other").read_text()
    assert (server.folder / "results" / "errors.txt").read_text() == "wu failed with error mask 8\n"


@pytest.mark.parametrize("script", ["", "exit 1", "kill -KILL $$", "echo error: no memory for a file >&2; exit 1"],
                         ids=["no-library", "old-glibc", "killed", "no-memory"])
def test_trouble_on_the_server_condemns_no_result(server: Server, script: str) -> None:
    submit(server, NBODY, "wu", "-e1", 100, 40)
    result, program = server.compute("wu", 0), server.folder / "bin/halostream/milkyway_nbody"

    def assert_put_off(*files: Path) -> None:
        assert server.script("milkyway_nbody", "--init_script", *files[-1:]) == TRY_LATER
        assert server.script("milkyway_nbody", "--compare_script", *files) == TRY_LATER

    assert_put_off()
    assert_put_off(result, result.with_name("not mounted") / "file")
    assert_put_off(result, result.parent)
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
    else:
        next(program.parent.glob("libsleef*")).write_text("")
    assert_put_off(result, result)
    program.chmod(0o644)
    assert_put_off(result, result)
    shutil.rmtree(server.folder / "bin/halostream_kit")
    assert_put_off(result, result)


def test_options_reach_the_server(server: Server) -> None:
    submit(server, NBODY, "wu", "--deadline", "1.5d", "--batch=7", "-e", 1, 100, 40, "--priority", -5, "--quorum", 3,
           "--sticky")
    work = server.work()["wu"]
    assert [work[key] for key in ("delay_bound", "batch", "priority", "min_quorum", "target_nresults", "sticky")] == [
        129600, 7, -5, 3, 3, [True, True]]
    assert work["max_total_results"] > work["max_success_results"] > 3


def test_parameters_are_always_counted(server: Server) -> None:
    for name, (words, expected) in enumerate([
            ("-e 5 --nthreads 1 100 40 -1e-3", "-e 5 --nthreads 1 -np 3 -p 100 40 -1e-3"),
            ("-te5 -- 100 40", "-te5 -np 2 -p 100 40"),
            ("-np 2 -p 100 40 --seed=5 --gravity fast", "--seed=5 --gravity fast -np 2 -p 100 40")]):
        submit(server, NBODY, str(name), *words.split())
        assert server.work()[str(name)]["command_line"].endswith(f"--result result.json {expected}")
        assert json.loads(server.compute(str(name), 0).read_text())["seed"] == 5


def test_any_number_of_files(server: Server) -> None:
    task = NBODY.with_body_file("one.txt", BODY).edited(
        "return predefinedModels.man", 'return predefinedModels.manual_bodies{ body_file = "two.txt" }, '
                                       "predefinedModels.man")
    words = ["-e", 1, "--file", "one.txt", 100, 40]
    assert "two.txt" in submit(server, task, "four", *words, status=13).stderr
    submit(server, task, "four", "--file", "two.txt=" + write(server, "my bodies", "1 778 8 8 8 0 0 0 1\n"), *words)
    run("bin/halostream_submit", "nbody", "one", "nbody_parameters.lua", "-m", "-e", 1, 100, 40,
        cwd=NBODY.place(server.folder))
    assert {name: len(work["files"]) for name, work in server.work().items()} == {"four": 4, "one": 1}
    for name in "four", "one":  # two editions of one file's name
        server.finish(name)
    assert list(collect(server, 0)[0]["name"]) == ["four", "one"]


def test_a_table_of_points_comes_back_with_the_scores_of_a_local_run(server: Server) -> None:
    table = write(server, "points.csv", "seed,p2\n010,40\n2,41\n3,42\n4,43\n")
    submit(server, NBODY, "scan", "--batch", 3, "--points", table, 100, 1)
    submit(server, NBODY, "other", "--batch", 4, "-e", 1, 100, 40)
    empty, said = collect(server, 3, status=2)
    assert len(empty) == 0 and "0 accepted, 0 failed, 4 still out" in said
    for name in "scan_2", "scan_1", "other":
        server.finish(name)
    server.give_up("scan_3", 2)
    said = collect(server, 3, status=2)[1]
    assert said.splitlines() == ["scan_3 failed with error mask 2: too many hosts failed", "scan_4 is still out",
                                 "Batch 3: 2 accepted, 1 failed, 1 still out."]
    server.finish("scan_4")
    results = collect(server, 3)[0]
    assert list(results["name"]) == ["scan_1", "scan_2", "scan_4"] and list(results["id"]) == [100, 101, 103]

    NBODY.run(server.folder, "--points", table)
    local = Table.read(server.folder / "fit-log.ecsv")[[0, 1, 3]]
    assert len(set(local["likelihood"])) == 3
    for column in "likelihood", "seed", "p1", "p2":
        assert list(results[column]) == list(local[column])


def test_a_log_with_declared_names_can_be_submitted_and_so_can_its_results(server: Server, declared: Task) -> None:
    run(declared.program, *declared.flags, "--scan", "starMass=1e6:4e6:2", cwd=declared.place(server.folder))
    local = Table.read(server.folder / "fit-log.ecsv")
    for batch, table in enumerate(["fit-log.ecsv", "table.ecsv"]):
        assert "column" not in submit(server, declared, str(batch), "--batch", batch, "--points", table).stderr
        for row in 1, 2:
            server.finish(f"{batch}_{row}")
        results = collect(server, batch)[0]
        for column in "likelihood", "seed", "starMass", "starRadius", "age":
            assert list(results[column]) == list(local[column]) and results[column].unit == local[column].unit


def test_a_parameter_without_a_column_has_the_programs_value(server: Server, declared: Task) -> None:
    task = declared.edited("default = 300, ", "")
    submit(server, task, "a", "-e1", "--set", "age=0.2", "--points", write(server, "points", "star_radius\n250\n"))
    assert server.work()["a_1"]["command_line"].endswith("-np 3 -p 2000000 250 0.2")
    for text, words, message in [("age\n0.2\n", [], "no column starRadius"), ("p2\n250\n", [], "starMass, starRadius"),
                                 ("starRadius,mass\n250,1\n", [], "column 'mass'"), ("2e6 250\n", [], "expected 3"),
                                 ("starRadius\n250\n", ["--set", "starRadius=260"], "--set would replace"),
                                 ("# - {name: starRadius, unit: kpc}\nstarRadius\n1\n", [], "expected pc")]:
        assert message in submit(server, task, "b", "-e1", *words, "--points", write(server, "points", text),
                                 status=1).stderr
    assert "lua:" in submit(server, task.edited("local p", "local 7"), "b", "-e1", "--points", "points",
                            status=13).stderr

    submit(server, SEPARATION, "c", "-f", "--batch", 1, "--points", write(server, "points", "mu_1\n204\n"))
    server.finish("c_1")
    SEPARATION.place(server.folder)
    run(SEPARATION.program, "-f", "--points", "points", cwd=server.folder)
    local, results = Table.read(server.folder / "fit-log.ecsv"), collect(server, 1)[0]
    assert all(list(results[column]) == list(local[column]) for column in ("likelihood", "q", "mu_1", "sigma_1"))


def test_the_table_has_the_values_that_were_used(server: Server, declared: Task) -> None:
    submit(server, declared, "a", "-e1", "--set", "starMass=1.1e6", "3e6", 250)
    submit(server, declared, "b", "-e1", "--set", "age=0.2")
    submit(server, declared.edited('"Gyr"', '"1000 Myr"'), "c", "-e1")
    submit(server, SEPARATION, "d", "-f", "--batch", 1, "--set", "q=0.6", *SEPARATION.parameters)
    for name in "abcd":
        server.finish(name)
    assert collect(server, 0)[0]["starMass", "starRadius", "age", "age_1000_Myr"].as_array().tolist() == [
        (1.1e6, 250, 0.3, None), (2e6, 300, 0.2, None), (2e6, 300, None, 0.3)]
    assert list(collect(server, 1)[0]["q"]) == [0.6] * 4
    task = declared.edited('{ name = "age"', '{ name = "id", default = 1 }, { name = "age"')
    assert "own column 'id'" in submit(server, task, "e", "-e1", status=1).stderr


def test_each_set_of_a_bundle_is_a_row_and_the_table_can_be_submitted_again(server: Server) -> None:
    submit(server, SEPARATION, "bundle", "-f", *SEPARATION.parameters)
    submit(server, NBODY, "stray", "-e", 1, 100, 40)
    server.finish("bundle")
    assert "--program" in run("bin/halostream_collect", 0, "table.ecsv", cwd=server.folder, status=1).stderr
    bundle = collect(server, 0, "--program", "separation")[0]
    assert list(bundle["set"]) == [0, 1, 2, 3] and list(bundle["mu_1"]) == [205, 204, 203, 202]
    assert bundle["mu_1"].unit == "deg" and len(set(bundle["likelihood"])) == 4

    assert not submit(server, SEPARATION, "again", "-f", "--points", "table.ecsv", "--batch", 1).stderr
    for row in range(1, 5):
        server.finish(f"again_{row}")
    single = collect(server, 1)[0]
    assert single.colnames == bundle.colnames and "stream_integral_1" in single.colnames
    for column in set(single.colnames) - {"name", "id", "set"}:
        assert list(single[column]) == list(bundle[column])


def test_a_table_that_was_cut_short_is_taken_up_again(server: Server) -> None:
    words = ["-e", 1, "--points", write(server, "points", "100 40\n100 41\n100 42\n100 43\n")]
    submit(server, NBODY, "a", *words, env={**os.environ, "REFUSE": "a_2"}, status=1)
    assert list(server.work()) == ["a_1"]
    submit(server, NBODY, "a", *words, status=-signal.SIGKILL,
           env={**os.environ, "KILL_CALLER_AFTER": "a_3", "TMPDIR": str(server.folder)})
    assert "a_3" in submit(server, NBODY, "a", *words, status=1).stderr
    assert len(server.work()) == 4 and "a_3 is unconfirmed" in collect(server, 0, status=2)[1]
    server.finish("a_3")
    assert list(collect(server, 0, status=2)[0]["p2"]) == [42]
    assert "Submitted 0 workunits" in submit(server, NBODY, "a", *words).stdout
    assert "choose another name" in submit(server, NBODY, "a", "--quiet-start", *words, status=1).stderr


def test_two_at_once_make_each_workunit_once(server: Server) -> None:
    command = ["bin/halostream_submit", "nbody", "a", *NBODY.files, "-e1", "--points",
               write(server, "points", "100 40\n100 41\n100 42\n")]
    both = [subprocess.Popen(command, cwd=NBODY.place(server.folder), stdout=subprocess.PIPE, text=True)
            for _ in range(2)]
    assert sorted(re.findall(r"\d+", process.communicate()[0])[0] for process in both) == ["0", "3"]
    assert [process.returncode for process in both] == [0, 0] and len(server.work()) == 3


def test_tables_in_other_forms(server: Server) -> None:
    forms = ["\ufeffP_1; p2\r\n\r\n100; 40\r\n", '# a note\n"p2"\t"p1"\tname\n40\t100\t"a b"', ",p1,p2\n0,100,40\n,,\n",
             "  100 \t 40 \n"]
    for number, text in enumerate(forms):
        submit(server, NBODY, str(number), "-e", 1, "--points", write(server, "points", text))
    assert [work["command_line"].split("-e 1 ")[1] for work in server.work().values()] == ["-np 2 -p 100 40"] * 4


def test_the_programs_warnings_are_passed_on_once(server: Server) -> None:
    files = {**NBODY.files, "histogram.txt": "colour = 3\n" + NBODY.files["histogram.txt"]}
    said = submit(server, replace(NBODY, files=files), "a", "-e", 1, "--points",
                  write(server, "points", "100 40\n100 41\n"))
    assert said.stderr.count("colour") == 1 and len(server.work()) == 2


def test_a_fault_in_any_row_stops_them_all(server: Server) -> None:
    for text, status, message in [
            ("p1,p2\n100,40\n100\n", 1, "points:3: found 1 columns"), ("p1,p2\n100,40\n100,nan\n", 1, "points:3"),
            ("p1,p2\n100,40\n-5,40\n", 13, "points:3"), ("p1,p2\n", 1, "no rows"), ("p2\n40\n", 1, "no column p1"),
            ("p1,p2,P2\n100,40,41\n", 1, "two columns"), ("p1,p2 [Gyr]\n100,40\n", 1, "without a unit"),
            ("# p2 p1\n40 100\n", 1, "may be the header"), ("a b\n100 40\n", 1, "names seed or a parameter"),
            ("p1,p2,seed\n100,40,1.5\n", 1, "whole number"), ("0,1\n100,40\n", 1, "give the table a header"),
            ("100,5 40,5\n100,5 41,5\n", 1, "expected a row"), ("p1;p2\n100;40,5\n", 1, "found '40,5'"),
            ("p1,p2\n100,40\n#DIV/0!,41\n", 1, "found '#DIV/0!'"), ("p1,p2,mass\n100,40,1\n", 1, "column 'mass'"),
            ("# - {name: p2, unit: Myr, datatype: int64}\np1 p2\n100 40\n", 1, "p2 in Myr")]:
        assert message in submit(server, NBODY, "a", "-e", 1, "--points", write(server, "points", text),
                                 status=status).stderr
    assert not server.work()


def test_work_that_hosts_could_not_agree_on_or_start_is_refused(server: Server) -> None:
    for words, message in [([100, 40], "--seed"), (["--seed", 1, *range(100)], "words"),
                           (["-e", 1, "-np", 3, "-p", 100, 40], "announces 3"), ([100, 40, "-e", 1], "before them"),
                           (["-e", 1, 100, 40, "a b"], "would not reach"), (["--deadline", 7], "with its unit"),
                           (["--quorum", 0], "from 1"), (["--bacth", 1], "not an option"), (["-e"], "needs a value"),
                           (["--file", "absent"], "cannot read absent"), (["--file", "histogram.txt"], "already has"),
                           (["-e", 1, "-h", __file__], "a host does not have"),
                           (["-e", 1, "--result", "mine.json"], "leave out"), (["-e", 1, "-v", 100, 40], "no result")]:
        assert message in submit(server, NBODY, "wu", *words, status=1).stderr
    submit(server, NBODY, "wu", "--seed", 1, "many", 40, status=13)
    assert not server.work()
    assert "nothing has been" in run("bin/halostream_collect", 0, "table.ecsv", cwd=server.folder, status=1).stderr

    submit(server, NBODY, "wu", "-e", 1, 100, 40)
    assert "already" in submit(server, NBODY, "wu", "-e", 1, 100, 40, status=1).stderr
    assert "the batches are: 0" in run("bin/halostream_collect", 5, "table.ecsv", cwd=server.folder, status=1).stderr
