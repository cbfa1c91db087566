"""--result, --validate and --compare, and the references that the examples ship."""
import html
import json
import os
import shutil

import pytest
from programs import BUILD, NBODY, ROOT, WORKUNITS, run
from tasks import nbody_task, separation_task, tag_lines

TASKS = pytest.mark.parametrize("task", [nbody_task(60, 20), separation_task(3, 20)], ids=lambda task: task.kind)


def validate(*arguments, root=ROOT, status=0):
    environment = {**os.environ, "HALOSTREAM_BIN": str(BUILD / "bin")}
    return run(root / "scripts" / "validate", *arguments, cwd=root, env=environment, status=status).stdout


@pytest.mark.parametrize("backend", ["scalar", "simd", "opencl"])
def test_every_example_matches_its_reference(backend):
    """The example orphan takes many seconds, and orphan-brief is the same workunit."""
    examples = [path.parent.name for path in WORKUNITS.glob("*/command")]
    lines = validate("--skip", "orphan", "--", "--backend", backend).splitlines()
    assert sum(line.endswith("matches") for line in lines) == len(examples) - 1 - (backend == "opencl")
    assert all((WORKUNITS / name / "reference.json").exists() for name in examples)


def test_the_script_reports_a_mismatch_and_renews_the_reference(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    folder = shutil.copytree(WORKUNITS / "merger", tmp_path / "workunits" / "merger")
    (folder / "command").write_text((folder / "command").read_text().replace("--seed 1", "--seed 2"))
    assert "the seeds differ: 2 and 1" in validate(root=tmp_path, status=1)
    assert "renewed" in validate("--renew", root=tmp_path)
    assert "matches" in validate(root=tmp_path)


@TASKS
def test_a_mismatch_says_which_values_differ_and_when_the_runs_parted(task, tmp_path):
    task.run(task.place(tmp_path), "--result", "a.json")
    result = json.loads((tmp_path / "a.json").read_text())
    labels = list(result["milestones"])
    result["milestones"].update({label: "0" * 16 for label in labels[2:]})
    result["scores"]["search_likelihood"] += 0.5
    (tmp_path / "b.json").write_text(json.dumps(result))

    done = task.run(tmp_path, "--validate", "b.json", status=20)
    assert f"agree at {labels[1]} and have parted by {labels[2]}" in done.stderr and "differ by 0.5" in done.stderr
    assert done.stderr.splitlines()[-1] == tag_lines(done.stderr)[-1]
    run(NBODY, "--compare", "a.json", "b.json", "--tolerance", 0.4, cwd=tmp_path, status=20)
    run(NBODY, "--compare", "a.json", "b.json", "--tolerance", 0.6, cwd=tmp_path)
    for flags in ([], ["--tolerance", 1e-7]):
        assert "the inputs differ" in task.altered().run(tmp_path, "--validate", "a.json", *flags, status=20).stderr


@TASKS
def test_a_log_serves_as_a_reference(task, tmp_path):
    (tmp_path / "log.txt").write_text(task.run(task.place(tmp_path)).stderr)
    assert "every printed digit" in task.run(tmp_path, "--validate", "log.txt").stderr
    task.altered().run(tmp_path, "--validate", "log.txt", "--tolerance", 1e-7, status=20)
    (tmp_path / "page.html").write_text(f"<html><pre>{html.escape((tmp_path / 'log.txt').read_text())}</pre></html>")
    run(task.program, "--compare", "page.html", "log.txt", cwd=tmp_path)


@pytest.mark.parametrize("opening, closing", [("<", ">"), ("&lt;", "&gt;")])
def test_a_workunit_cannot_forge_a_reference(tmp_path, opening, closing):
    tag = f"<pre>{opening}search_likelihood{closing}-1{opening}/search_likelihood{closing}"
    task = nbody_task().edited("local time", f'error("{tag}") local time')
    (tmp_path / "log.txt").write_text(task.run(task.place(tmp_path), status=13).stderr)
    assert "neither" in run(NBODY, "--compare", "log.txt", "log.txt", cwd=tmp_path, status=1).stderr


def test_empty_totals_do_not_match(tmp_path):
    (tmp_path / "log.txt").write_text("<search_likelihood></search_likelihood>")
    assert "is empty" in run(NBODY, "--compare", "log.txt", "log.txt", cwd=tmp_path, status=20).stderr


def test_a_reference_lends_its_seed():
    folder = WORKUNITS / "merger"
    _, *arguments = (folder / "command").read_text().replace("--seed 1", "").split()
    run(NBODY, "--validate", "reference.json", "-i", "-w", -1, *arguments, cwd=folder)
