"""Checkpoints that are damaged, foreign or cannot be written cost a warning, and never a wrong result."""
import json
import os
import random
import resource
import struct
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from programs import run
from tasks import BODY, Task, nbody_task, separation_task, tag_lines

HEADER_SIZE = 48


@dataclass
class Stopped:
    """A task's latest checkpoint and the one before it, from the middle of a run."""
    task: Task
    reference: Path
    latest: bytes
    previous: bytes

    def finish(self, folder, *flags, **options):
        return self.task.run(folder, "--validate", self.reference, *flags, **options)

    def leftovers(self, folder):
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.name not in self.task.files}


@pytest.fixture(scope="module", params=[(nbody_task(60, 10), 18), (separation_task(2, 20), 4)],
                ids=lambda param: param[0].kind)
def stopped(request, tmp_path_factory):
    task, pieces = request.param
    folder = task.place(tmp_path_factory.mktemp("stopped"))
    task.run(folder, "--result", "whole.json")
    task.run(folder, "--checkpoint-every", 1, "--stop-after", pieces, status=21)
    return Stopped(task, folder / "whole.json", (folder / task.checkpoint).read_bytes(),
                   (folder / f"{task.checkpoint}.previous").read_bytes())


@pytest.fixture
def path(stopped, tmp_path):
    return stopped.task.place(tmp_path) / stopped.task.checkpoint


def with_checksum(data):
    return data[:-4] + struct.pack("<I", zlib.crc32(data[:-4]))


def flipped(data, place, bit):
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1:]


def damaged_forms(data):
    chance = random.Random(1)
    places = [0, 7, 8, 11, 12, 16, 24, 47, 48, 49, len(data) - 5, len(data) - 4, len(data) - 1,
              *chance.sample(range(HEADER_SIZE, len(data)), 12)]
    for place in places:
        yield data[:place]
        yield flipped(data, place, chance.randrange(8))
    yield data + b"\0"
    yield bytes(len(data))


def test_a_damaged_one_yields_to_the_one_before_or_to_a_fresh_start(stopped, path):
    for number, data in enumerate(damaged_forms(stopped.latest)):
        has_previous = number % 3 == 0
        path.write_bytes(data)
        if has_previous:
            path.with_suffix(".previous").write_bytes(stopped.previous)
        done = stopped.finish(path.parent)
        assert f"warning: the checkpoint {path.name} " in done.stderr
        assert (f"Resumed from the checkpoint {path.name}.previous" in done.stdout) == has_previous
        assert has_previous or "Resumed" not in done.stdout


def test_the_one_before_serves_after_a_kill_between_the_two_renames(stopped, path):
    path.with_suffix(".previous").write_bytes(stopped.previous)
    assert "Resumed from" in stopped.finish(path.parent).stdout
    assert stopped.leftovers(path.parent) == {}


def with_fields(data, change):
    return with_checksum(data[:HEADER_SIZE] + zlib.compress(change(zlib.decompress(data[HEADER_SIZE:-4]))) + bytes(4))


FOREIGN = {
    "newer format": lambda data: with_checksum(data[:8] + struct.pack("<I", 2) + data[12:]),
    "another physics revision": lambda data: with_checksum(data[:12] + struct.pack("<I", 999) + data[16:]),
    "other inputs": lambda data: with_checksum(flipped(data, 16, 0)),
    "another program": lambda data: with_checksum(flipped(data, 33, 0)),
    "not a Halostream checkpoint": lambda data: b"mwnbody, or somebody's notes\n",
    "does not fit": lambda data: with_fields(data, lambda fields: fields[:len(fields) // 2]),
}


@pytest.mark.parametrize("words", FOREIGN)
def test_a_foreign_one_is_set_aside_and_never_overwritten(stopped, path, words):
    data = FOREIGN[words](stopped.latest)
    for _ in range(2):
        path.write_bytes(data)
        done = stopped.finish(path.parent)
        assert words in done.stderr and "Resumed" not in done.stdout
    assert stopped.leftovers(path.parent) == {f"{path.name}.aside-1": data, f"{path.name}.aside-2": data}


def test_one_of_an_earlier_revision_resumes_and_the_result_says_so(tmp_path):
    task = nbody_task(60, 10)
    path = task.place(tmp_path) / task.checkpoint
    task.run(tmp_path, "--result", "unbroken.json")
    task.run(tmp_path, "--stop-after", 4, status=21)
    data = path.read_bytes()
    path.write_bytes(with_checksum(data[:12] + struct.pack("<I", 2) + data[16:]))

    for done in task.run(tmp_path, "--stop-after", 4, status=21), task.run(tmp_path, "--result", "resumed.json"):
        assert "Resumed from" in done.stdout
        assert "began under physics revision 2 and goes on under revision 3" in done.stderr
    unbroken, resumed = (json.loads((tmp_path / name).read_text()) for name in ("unbroken.json", "resumed.json"))
    assert "resumed_from_revision" not in unbroken
    assert (resumed["physics_revision"], resumed["resumed_from_revision"]) == (3, 2)
    assert not list(tmp_path.glob(f"{task.checkpoint}*"))

    task.altered().run(tmp_path, "--result", "other.json")
    mismatch = run(task.program, "--compare", "other.json", "resumed.json", cwd=tmp_path, status=20).stderr
    assert "resumed.json was resumed from a checkpoint of physics revision 2" in mismatch


@pytest.mark.parametrize("flags", [[], ["-i"]])
def test_other_parameters_leave_it_for_its_own_run(stopped, path, flags):
    other = stopped.task.altered()
    fresh = other.run(path.parent)
    path.write_bytes(stopped.latest)
    assert tag_lines(other.run(path.parent, *flags).stderr) == tag_lines(fresh.stderr)
    assert "Resumed from" in stopped.finish(path.parent).stdout
    assert stopped.leftovers(path.parent) == {}


def test_an_edited_input_makes_it_foreign(stopped, path):
    for name, text in stopped.task.files.items():
        path.write_bytes(stopped.latest)
        edited = text.replace("wedge = 15", "wedge = 14").replace("0.8,", "0.7,").replace("n = 388", "n = 389")
        if name == "stars.txt":
            edited = text.rstrip()[:-4] + "\n"
        assert edited != text
        done = replace(stopped.task, files={**stopped.task.files, name: edited})
        assert "other inputs" in done.run(done.place(path.parent)).stderr


def test_ignoring_it_starts_afresh_and_removes_it(stopped, path):
    path.write_bytes(stopped.latest)
    assert "Resumed" not in stopped.finish(path.parent, "-i").stdout
    assert stopped.leftovers(path.parent) == {}


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (60, 60))


def test_a_full_disk_costs_one_warning_and_keeps_the_last_one(stopped, path):
    path.write_bytes(stopped.previous)
    stopped.task.run(path.parent, "--stop-after", 1, status=21, preexec_fn=no_room)
    assert stopped.leftovers(path.parent) == {path.name: stopped.previous}
    done = stopped.finish(path.parent, "--checkpoint-every", 1, preexec_fn=no_room)
    assert done.stderr.count("cannot write the checkpoint") == 1


@pytest.mark.parametrize("name", ["absent/state", "/proc/state", "folder", "pipe"])
def test_a_place_that_cannot_be_written_costs_a_warning(stopped, path, name):
    (path.parent / "folder").mkdir()
    os.mkfifo(path.parent / "pipe")
    assert "cannot write the checkpoint" in stopped.finish(path.parent, "--checkpoint", name).stderr
    assert (path.parent / "folder").is_dir() and (path.parent / "pipe").is_fifo()


@pytest.mark.parametrize("flags", [["--checkpoint-interval", -1], ["-k", "--backend", "opencl"]])
def test_they_can_be_switched_off(stopped, path, flags):
    stopped.task.run(path.parent, *flags, "--checkpoint-every", 1, "--stop-after", 2, status=21)
    assert stopped.leftovers(path.parent) == {}


def test_it_stays_until_the_results_are_safe(stopped, path):
    assert tag_lines(stopped.task.run(path.parent, "--result", "/dev/full", status=None).stderr)
    assert "at 100.0%" in stopped.finish(path.parent).stdout


def test_a_run_without_a_seed_resumes_with_its_own(tmp_path):
    """The stored seed is changed by hand, so that the unbroken run can be given it."""
    seeded = nbody_task(60, 10)
    unseeded = replace(seeded, flags=seeded.flags[:-2])
    path = seeded.place(tmp_path) / seeded.checkpoint
    seeded.run(tmp_path, "--result", "whole.json")
    unseeded.run(tmp_path, "--stop-after", 1, status=21)
    header = path.read_bytes()[:HEADER_SIZE]
    seeded.run(tmp_path, "--stop-after", 5, status=21)
    path.write_bytes(with_checksum(header + path.read_bytes()[HEADER_SIZE:]))

    assert "Resumed from" in unseeded.run(tmp_path, "--result", "resumed.json").stdout
    run(seeded.program, "--compare", "whole.json", "resumed.json", cwd=tmp_path)


def test_a_changed_body_file_or_gravity_makes_it_foreign(tmp_path):
    task = nbody_task(60, 10).with_body_file("extra.txt", BODY)
    task.run(task.place(tmp_path), "--stop-after", 3, status=21)
    (tmp_path / "extra.txt").write_text("1 1 9 9 8 0 0 0 1\n")
    assert "does not fit" in task.run(tmp_path, "--stop-after", 3, status=21).stderr
    assert "does not fit" in task.run(tmp_path, "--gravity", "fast").stderr
    (tmp_path / "extra.txt").write_text(BODY)
    assert "Resumed from" in task.run(tmp_path).stdout
    assert [path.name for path in tmp_path.glob("*checkpoint*")] == ["nbody_checkpoint.aside-2"]


def test_a_resumed_run_says_that_earlier_snapshots_are_missing(tmp_path):
    task, snapshots = nbody_task(60, 10), ("--snapshots", 6, "frames")
    task.run(task.place(tmp_path), *snapshots, "--stop-after", 16, status=21)
    assert "missing" not in task.run(tmp_path, *snapshots, "--stop-after", 1, status=21).stderr
    (tmp_path / "frames" / "step-02.txt").unlink()
    assert "1 of the snapshots up to step 6" in task.run(tmp_path, *snapshots).stderr
