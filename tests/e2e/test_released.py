"""What a release stored or accepted keeps working. tests/released/README.md describes the samples."""
import hashlib
import json
import re
import shlex
import shutil
import struct

import pytest
from fits import log_rows
from programs import BUILD, NBODY, ROOT, SEPARATION, run, warnings_of_short_run
from tasks import SAMPLES
from test_checkpoints import with_checksum

RELEASED = ROOT / "tests" / "released"
RELEASES = sorted(path for path in RELEASED.iterdir() if path.is_dir())
# Building kernels takes seconds, so only these runs are also resumed on a device.
ON_DEVICE = ("nbody-lmc", "separation-bundle")


def in_every_release(pattern):
    found = [sorted(release.glob(pattern)) for release in RELEASES]
    assert found and all(found), f"a release has no {pattern}"
    return [path for paths in found for path in paths]


def each(name, paths):
    return pytest.mark.parametrize(name, paths, ids=lambda path: str(path.relative_to(RELEASED)))


RUNS = in_every_release("runs/*")
# These have physics revision 3, and revision 4 corrected fast gravity.
CORRECTED = [RELEASED / "0.1.0" / "runs" / name for name in ("nbody-fast-flag", "nbody-fast-key")]
UNCHANGED = [sample for sample in RUNS if sample not in CORRECTED]


def lines(path):
    found = path.read_text().splitlines()
    assert found, f"{path} is empty"
    return found


def copied(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / folder.name)


def run_command(command, *flags, **options):
    name, *arguments = shlex.split(command)
    return run(BUILD / "bin" / name, *flags, *arguments, **options)


def run_sample(folder, *flags):
    done = run_command((folder / "command").read_text(), *flags, cwd=folder)
    assert not warnings_of_short_run(done.stderr)
    return done


def result_of(folder, *flags):
    done = run_command((folder / "command").read_text(), "--result", "now.json", *flags, cwd=folder)
    return done, json.loads((folder / "now.json").read_text())


def describe(folder, checkpoint):
    program = (folder / "command").read_text().split()[0]
    return run_command(program, "--describe-checkpoint", checkpoint, cwd=folder).stdout


def resume(folder, checkpoint, result, *flags):
    """With --compare, since --validate would hand an unseeded run the seed that its checkpoint has to supply."""
    done = run_sample(folder, "--checkpoint", checkpoint, "--result", "resumed.json", *flags)
    assert f"Resumed from the checkpoint {checkpoint} " in done.stdout
    run(NBODY, "--compare", result, "resumed.json", cwd=folder)
    return done


def check_tags_and_log(folder, done):
    """Later releases may add tags and columns."""
    tags = lines(folder / "tags.txt")
    assert [line for line in done.stderr.splitlines() if line in tags] == tags
    if (folder / "evaluations.ecsv").exists():
        then, now = log_rows(folder / "evaluations.ecsv"), log_rows(folder / "fit-log.ecsv")
        assert [{name: row[name] for name in then[0]} for row in now] == then


@each("release", RELEASES)
def test_no_sample_has_changed(release):
    listed = {name: digest for digest, name in map(str.split, lines(release / "SHA256SUMS"))}
    present = {path.relative_to(release).as_posix() for path in release.rglob("*") if path.is_file()}
    names = (present | listed.keys()) - {"SHA256SUMS"}
    assert {name: hashlib.sha256((release / name).read_bytes()).hexdigest() for name in names} == listed


@each("sample", RUNS)
def test_a_checkpoint_is_described(sample):
    described = [line.split() for line in describe(sample, "checkpoint").splitlines()]
    assert [line for line in lines(sample / "fields.txt") if line.split() not in described] == []


@pytest.mark.parametrize("backend", ["scalar", "auto"])
@each("sample", UNCHANGED)
def test_a_checkpoint_resumes_to_the_released_result(sample, backend, tmp_path):
    folder = copied(sample, tmp_path)
    check_tags_and_log(folder, resume(folder, "checkpoint", "result.json", "--backend", backend))


@each("sample", [sample for name in ON_DEVICE for sample in in_every_release(f"runs/{name}")])
def test_a_checkpoint_resumes_on_a_device(sample, tmp_path):
    done = resume(copied(sample, tmp_path), "checkpoint", "result.json", "--backend", "opencl", "--cl-cache", "")
    assert "Back end: opencl" in done.stderr


@each("sample", UNCHANGED)
def test_an_unbroken_run_gives_the_released_result(sample, tmp_path):
    folder = copied(sample, tmp_path)
    done = run_sample(folder, "--validate", "result.json")
    assert "Resumed" not in done.stdout
    check_tags_and_log(folder, done)


@each("sample", CORRECTED)
def test_a_checkpoint_of_a_corrected_method_resumes_with_a_warning(sample, tmp_path):
    done, result = result_of(copied(sample, tmp_path), "--checkpoint", "checkpoint")
    assert "Resumed from the checkpoint checkpoint " in done.stdout
    assert "warning: this run began under physics revision 3 and goes on under revision 4" in done.stderr
    assert (result["physics_revision"], result["resumed_from_revision"]) == (4, 3)
    released = json.loads((sample / "result.json").read_text())
    assert result["input_digest"] == released["input_digest"]
    assert result["milestones"]["step 1"] == released["milestones"]["step 1"]


@each("sample", CORRECTED)
def test_an_unbroken_run_of_a_corrected_method_has_another_revision(sample, tmp_path):
    folder = copied(sample, tmp_path)
    done = run_command((folder / "command").read_text(), "--validate", "result.json", cwd=folder, status=20)
    assert re.search(r"the physics revisions differ: (3 .* and 4|4 .* and 3) ", done.stderr)


@each("sample", in_every_release("runs/nbody-exact"))
def test_direct_summation_keeps_its_revision_and_bits_though_fast_gravity_is_named(sample, tmp_path):
    _, result = result_of(copied(sample, tmp_path), "--gravity", "fast")
    released = json.loads((sample / "result.json").read_text())
    assert (result["physics_revision"], result["state_digest"]) == (3, released["state_digest"])


def test_a_small_theta_keeps_the_revision_and_bits_of_reference_gravity(tmp_path):
    folder = copied(RELEASED / "0.1.0" / "runs" / "nbody-fast-key", tmp_path)
    workunit = folder / "workunit.lua"
    workunit.write_text(workunit.read_text().replace("theta = 0.8", "theta = 0.2"))
    (_, named), (_, reference) = result_of(folder), result_of(folder, "--gravity", "reference")
    assert (named["physics_revision"], named["state_digest"]) == (3, reference["state_digest"])


def test_a_checkpoint_of_revision_4_does_not_resume_a_reference_run(tmp_path):
    folder = copied(RELEASED / "0.1.0" / "runs" / "nbody-reference", tmp_path)
    data = (folder / "checkpoint").read_bytes()
    (folder / "checkpoint").write_bytes(with_checksum(data[:12] + struct.pack("<I", 4) + data[16:]))
    done, result = result_of(folder, "--checkpoint", "checkpoint")
    assert "another physics revision" in done.stderr and "Resumed" not in done.stdout
    assert "resumed_from_revision" not in result
    run(NBODY, "--compare", "result.json", "now.json", cwd=folder)


@each("sample", in_every_release("runs/nbody-film"))
def test_a_checkpoint_gives_its_frames_to_the_report(sample, tmp_path):
    def film():
        page = json.loads(re.search(r'type="application/json">([^<]*)<', (folder / "report.html").read_text())[1])
        return next(block for block in page["blocks"] if block["kind"] == "cloud")

    folder = copied(sample, tmp_path)
    run_sample(folder)
    unbroken = film()
    (folder / "report.html").unlink()
    resume(folder, "checkpoint", "result.json")
    assert film() == unbroken


@pytest.mark.parametrize("kind", ["nbody", "separation"])
def test_the_version_1_samples_resume(kind, tmp_path):
    folder = copied(SAMPLES / kind, tmp_path)
    assert ", format 1, " in describe(folder, "version-1.checkpoint")
    resume(folder, "version-1.checkpoint", "reference.json")


@pytest.mark.parametrize("program", [NBODY, SEPARATION], ids=lambda program: program.name)
@each("capture", in_every_release("captures/*"))
def test_a_capture_replays(capture, program, tmp_path):
    assert "Every buffer is the same" in run(program, "--cl-replay", capture, "--cl-cache", "", cwd=tmp_path).stdout


@each("listing", in_every_release("flags/*.txt"))
def test_every_flag_takes_as_many_words_as_it_did(listing, tmp_path):
    """A flag that took one more would swallow --help. With one fewer, the spare word would end the options."""
    for names, *words in map(str.split, lines(listing)):
        for name in names.split("|"):
            done = run(BUILD / "bin" / listing.stem, name, *words, "--help", cwd=tmp_path, status=None)
            assert done.returncode == 0 and done.stdout.startswith("Usage: "), f"{name}: {done.stderr}"


@each("listing", in_every_release("flags/*.txt"))
def test_every_letter_stands_for_the_same_flag(listing, tmp_path):
    then = set(re.findall(r"^(-.)\|(\S+)", listing.read_text(), re.M))
    now = re.findall(r"^ *(-.), (--\S+)", run_command(listing.stem, "--help", cwd=tmp_path).stdout, re.M)
    assert then and then <= set(now)


@pytest.mark.parametrize("program, flags", [(NBODY, ["-v", "-f"]), (SEPARATION, ["-a"])], ids=["nbody", "separation"])
@each("folder", in_every_release("lua"))
def test_every_lua_name_is_still_there(folder, program, flags, tmp_path):
    done = run(program, *flags, folder / "names.lua", cwd=tmp_path, status=None)
    assert set(lines(folder / f"{program.name}.txt")) <= set(re.findall(r"^name (.*)", done.stdout, re.M))


@each("folder", in_every_release("statuses"))
def test_every_exit_status_keeps_its_cause(folder, tmp_path):
    for number, line in enumerate(lines(folder / "commands.txt")):
        status, command = line.split(maxsplit=1)
        done = run_command(command, cwd=shutil.copytree(folder, tmp_path / str(number)), status=None)
        assert done.returncode == int(status), f"{command}: {done.stderr}"
