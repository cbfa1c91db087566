"""The files and scripts in workunits/boinc, in a project whose own tools only record how they were called."""
import json
import shlex
import xml.etree.ElementTree as ElementTree

import pytest
from programs import NBODY, SEPARATION, WORKUNITS, run
from tasks import nbody_task, separation_task

OPERATOR_FILES = WORKUNITS / "boinc"


@pytest.fixture
def project(tmp_path):
    archive, project = tmp_path / "archive", tmp_path / "project"
    archive.mkdir()
    (project / "bin").mkdir(parents=True)
    for program in (NBODY, SEPARATION):
        (archive / program.name).symlink_to(program)
    for library in ("libone.so.1", "libtwo.so.2"):
        (archive / library).write_text(library)
    for tool in ("create_work", "stage_file"):
        (project / "bin" / tool).write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" >>{tool}.log\n")
        (project / "bin" / tool).chmod(0o755)
    (project / "project.xml").write_text("the project's own")
    assert "project.xml is left" in run(OPERATOR_FILES / "deploy", archive, project, "1.02", cwd=tmp_path).stdout
    return project


def test_each_version_lists_its_files_and_has_a_plan_class(project):
    classes = {name.text for name in ElementTree.parse(project / "plan_class_spec.xml").iter("name")}
    versions = list(project.glob("apps/*/1.02/*/version.xml"))
    assert {path.parent.name.split("__")[1] for path in versions} == classes and len(versions) == 5
    for path in versions:
        version = ElementTree.parse(path)
        assert {name.text for name in version.iter("physical_name")} | {path.name} == {
            file.name for file in path.parent.iterdir()}
        assert [name.text for name in version.iter("logical_name")] == ["libone.so.1", "libtwo.so.2"]
    assert (project / "project.xml").read_text() == "the project's own"


@pytest.mark.parametrize("task, flags", [(nbody_task(), ["--seed", 1]), (separation_task(), ["-f"])],
                         ids=["nbody", "separation"])
def test_submitted_work_runs_and_is_validated_and_stored(project, task, flags):
    parameters = ["-np", len(task.parameters), "-p", *task.parameters]
    run("bin/halostream_submit", task.kind, "wu", *task.files, *flags, *parameters, cwd=task.place(project))
    words = (project / "create_work.log").read_text().splitlines()
    given = dict(zip(words[:-2:2], words[1:-2:2]))
    assert words[-2:] == [name.text for name in ElementTree.parse(project / given["--wu_template"]).iter("open_name")]
    assert 1e4 < float(given["--rsc_fpops_est"]) < float(given["--rsc_fpops_bound"])
    assert float(given["--rsc_memory_bound"]) > 1e6 and float(given["--rsc_disk_bound"]) > 5e7

    host = task.place(project / "host")
    log = run(task.program, *shlex.split(given["--command_line"]), cwd=host).stderr
    result = host / ElementTree.parse(project / given["--result_template"]).find(".//open_name").text
    (host / "log").write_text(log)
    (host / "cut").write_text(result.read_text()[:-20])
    (host / "other").write_text(json.dumps({**json.loads(result.read_text()), "state_digest": "0" * 16}))
    for script, files, status in [("check", [result], 0), ("check", ["cut"], 1), ("check", ["log"], 1),
                                  ("compare", [result, result], 0), ("compare", [result, "other"], 20),
                                  ("store", [7, result], 0), ("store", ["--error", 8, "wu", 7, 0], 0)]:
        run(f"../bin/halostream_{script}", *files, cwd=host, status=status)
    assert (project / "results" / "7.json").read_text() == result.read_text()


def test_work_that_hosts_could_not_agree_on_or_start_is_refused(project):
    task = nbody_task()
    submit = ["bin/halostream_submit", "nbody", "wu", *task.files]
    assert "--seed" in run(*submit, 100, 40, cwd=task.place(project), status=1).stderr
    assert "words" in run(*submit, "--seed", 1, *range(100), cwd=project, status=1).stderr
    run(*submit, "--seed", 1, "many", 40, cwd=project, status=13)
    assert not (project / "create_work.log").exists()
