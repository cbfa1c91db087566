"""Adaptive stepping: the same bits however a run is made or watched, and the physics of fixed steps."""
import re
import sys

import numpy as np
import pytest

from dwarfs import CPU, simulate
from machines import mock, profile_section
from programs import BUILD, NBODY, ROOT, run, tags
from scripts import read_bodies, vectors
from tasks import nbody_task

ADAPTIVE = ["--stepping", "adaptive"]
LONGER = "settings.timeEvolve, settings.timestep, settings.eps2 = 0.2, 0.0005, 0.01\n"
IN_LUA = "function galaxy(x, y, z) local k = -5e4 / (x * x + y * y + z * z) return k * x, k * y, k * z end\n"
THREE_LENGTHS = "settings.eps2 = {0.01, 0.02, 0.04}\n" \
                "extra = {Body.create{mass = 0.1, position = Vector.create(-20, -9, 22), " \
                "velocity = Vector.create(-156, 79, 107), ignore = true}}\n"
# The LMC, a bar, two calibration passes and a window, with self-gravity due every twenty steps or so.
TASK = nbody_task(300, 200)


def evaluations(done):
    return int(re.search(r"Adaptive stepping: (\d+) evaluations", done.stderr)[1])


def final_bodies(folder, change, *flags, **options):
    done = simulate(folder, LONGER + change, "-o", "out.ecsv", *flags, **options)
    return done, read_bodies(folder / "out.ecsv")


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = TASK.place(tmp_path_factory.mktemp("reference"))
    assert 4 < evaluations(TASK.run(folder, *CPU, *ADAPTIVE, "--result", "whole.json")) < 100
    return ["--validate", folder / "whole.json"]


@pytest.mark.parametrize("change", ["", "settings.gravity = 'fast'", "settings.criterion = 'Exact'", IN_LUA,
                                    THREE_LENGTHS, THREE_LENGTHS + "settings.gravity = 'fast'"],
                         ids=["reference", "fast", "direct", "lua", "three lengths", "three lengths, fast"])
def test_every_back_end_gives_the_same_bits_near_those_of_fixed_steps(change, tmp_path):
    done, bodies = final_bodies(tmp_path, change, *ADAPTIVE)
    assert evaluations(done) < 40
    for backend in ["--backend", "scalar"], ["--backend", "simd", "-n", 3], ["--backend", "opencl"]:
        assert final_bodies(tmp_path, change, *ADAPTIVE, backend=backend)[1].tobytes() == bodies.tobytes(), backend
    fixed = final_bodies(tmp_path, change)[1]
    unbound = final_bodies(tmp_path, change + "\nsettings.eps2 = 1e4")[1]
    miss, effect = (np.median(np.linalg.norm(vectors(one) - vectors(fixed), axis=1)) for one in (bodies, unbound))
    assert 0 < miss < 0.1 * effect


def test_the_error_falls_as_the_square_of_the_accuracy(tmp_path):
    alone = "galaxy, mass, settings.criterion, settings.timestep = nil, 300, 'Exact', 0.0001"
    fixed = vectors(final_bodies(tmp_path, alone)[1])
    coarse, fine = (np.median(np.linalg.norm(vectors(final_bodies(
        tmp_path, alone, *ADAPTIVE, "--step-accuracy", eta)[1]) - fixed, axis=1)) for eta in (0.4, 0.1))
    assert 10 < coarse / fine < 25


def test_with_a_kick_at_every_step_it_is_the_fixed_leapfrog_to_rounding(tmp_path):
    change = IN_LUA + "settings.criterion = 'Exact'"
    done, bodies = final_bodies(tmp_path, change, *ADAPTIVE, "--step-accuracy", 0.001)
    assert evaluations(done) == 401 and "fixed steps" not in done.stderr
    assert np.abs(vectors(bodies) - vectors(final_bodies(tmp_path, change)[1])).max() < 1e-10


@pytest.mark.parametrize("count, mass", [(100, 6), (5, 2)], ids=["the same masses", "few bodies"])
def test_a_cluster_on_an_inner_orbit_is_not_stepped_as_the_dwarf_is(count, mass, tmp_path):
    change = f"""settings.timeEvolve, settings.timestep = 0.3, 1e-4
        extra = predefinedModels.plummer{{nbody = {count}, mass = {mass}, scaleRadius = 0.1, prng = DSFMT.create(2),
                                          position = Vector.create(3, 0, 1), velocity = Vector.create(0, 60, 0)}}"""
    fixed, adaptive = (vectors(final_bodies(tmp_path, change, *flags)[1])[200:] for flags in ([], ADAPTIVE))
    assert np.median(np.linalg.norm(adaptive - fixed, axis=1)) < 0.05


def test_small_softening_keeps_fixed_steps(tmp_path):
    done, bodies = final_bodies(tmp_path, "settings.eps2 = 2e-6", *ADAPTIVE)
    assert evaluations(done) == 401 and "they were fixed steps" in done.stderr
    assert bodies.tobytes() == final_bodies(tmp_path, "settings.eps2 = 2e-6")[1].tobytes()


def test_the_keys_are_the_flags_and_yield_to_them(tmp_path):
    keys = "settings.stepping, settings.stepAccuracy = 'adaptive', 0.1"
    by_keys = final_bodies(tmp_path, keys)[1].tobytes()
    assert by_keys == final_bodies(tmp_path, "", *ADAPTIVE, "--step-accuracy", 0.1)[1].tobytes()
    assert by_keys != final_bodies(tmp_path, keys, "--step-accuracy", 0.5)[1].tobytes()
    assert final_bodies(tmp_path, keys, "--stepping", "fixed")[1].tobytes() == final_bodies(tmp_path, "")[1].tobytes()


@pytest.mark.parametrize("change, flags, status, words", [
    ("", ["--step-accuracy", 0.3], 1, "add --stepping adaptive"),
    ("", [*ADAPTIVE, "--step-accuracy", 0], 1, "--step-accuracy"),
    ("settings.stepAccuracy = 0 / 0", [], 13, "stepAccuracy must be from"),
    ("settings.stepping = 'block'", [], 13, "stepping"),
])
def test_refusals(change, flags, status, words, tmp_path):
    assert words in simulate(tmp_path, change, "-t", *flags, status=status).stderr


def test_a_stop_after_any_piece_changes_nothing(reference, tmp_path):
    TASK.place(tmp_path)
    for stops in range(300):
        backend = ["--backend", "opencl" if stops % 12 == 5 else "simd"]
        done = TASK.run(tmp_path, *backend, *ADAPTIVE, *reference, "--stop-after", 1 + stops % 9, status=None)
        if done.returncode != 21:
            break
    assert stops > 20 and done.returncode == 0 and "match exactly" in done.stderr


@pytest.mark.parametrize("other", [[], [*ADAPTIVE, "--step-accuracy", 0.4], [*ADAPTIVE, "--quiet-start"]])
def test_another_methods_checkpoint_is_not_resumed(other, tmp_path):
    TASK.run(TASK.place(tmp_path), *CPU, *ADAPTIVE, "--stop-after", 3, status=21)
    assert "Resumed" not in TASK.run(tmp_path, *CPU, *other).stdout
    assert "Resumed" in TASK.run(tmp_path, *CPU, *ADAPTIVE).stdout


def test_watching_changes_nothing(reference, tmp_path):
    TASK.run(TASK.place(tmp_path), *CPU, *ADAPTIVE, *reference, "--snapshots", 37, "states", "--report", "run.html")
    assert len(list((tmp_path / "states").iterdir())) == 37


def test_states_between_kicks_allow_for_the_last_one(tmp_path):
    """Without that, velocities would miss by half a kick: 0.02 for self-gravity, and 2 for the field."""
    misses = []
    for name, flags in ("fixed.ecsv", []), ("adaptive.ecsv", ADAPTIVE):
        simulate(tmp_path, LONGER + "settings.criterion = 'Exact'", "--snapshots", 58, name, *flags)
    for fixed, adaptive in zip(*(sorted((tmp_path / name).iterdir()) for name in ("fixed.ecsv", "adaptive.ecsv"))):
        a, b = read_bodies(fixed), read_bodies(adaptive)
        misses.append(np.median(np.linalg.norm(vectors(a, "v_") - vectors(b, "v_"), axis=1)))
    assert len(misses) == 58 and misses[0] == 0 and max(misses) < 0.01


def test_the_estimate_counts_the_evaluations(tmp_path):
    fixed, adaptive = (float(re.search(r"(?i)operations\W+(\S+)", simulate(
        tmp_path, LONGER, "--estimate", *flags).stdout)[1]) for flags in ([], ADAPTIVE))
    assert 401 * adaptive / fixed == pytest.approx(evaluations(final_bodies(tmp_path, "", *ADAPTIVE)[0]), rel=0.5)


def test_a_runaway_body_is_status_3(tmp_path):
    change = LONGER + """extra = {Body.create{mass = 1e-3, position = Vector.create(),
                                              velocity = Vector.create(1e62, 0, 0)}}"""
    for backend in CPU, ["--backend", "opencl"]:
        assert "body 201" in simulate(tmp_path, change, "-t", *ADAPTIVE, backend=backend, status=3).stderr


def test_the_cpu_takes_over_from_a_device_that_fails_or_errs(reference, tmp_path):
    def on_mock(fault, *flags):
        return TASK.run(TASK.place(tmp_path), "--device", 0, "--cl-unchecked", "--non-responsive", "--cl-cache", "",
                        *ADAPTIVE, *reference, *flags, env=mock(fault))
    last = int(sum(row[0] for row in profile_section(on_mock("", "--profile").stderr, "Kernel").values()))
    for fault in (f"lost:{last // 3}", f"lost-quietly:{last}", "bit:pull_reference:5:2:8:5",
                  "bit:export_pulls:3:480:32:3", "bit:fly:0:0:8:4", "bit:sound:5:16:0:3", "bit:sound:5:18448:0:3",
                  "bit:read_state:3:24:0:5"):
        assert "the CPU carries on" in on_mock(fault).stderr, fault


def test_a_small_paired_test_passes_and_its_control_fails(tmp_path):
    done = run(sys.executable, "-B", ROOT / "bench" / "stepping", "disk", "--bodies", 1000, "--seeds", 12,
               "--accuracies", 0.5, 2, cwd=tmp_path, env={"HALOSTREAM_BUILD": str(BUILD)}, status=1)
    default, control = (float(bias) for bias in re.findall(r"bias ([\d.]+)", done.stdout))
    assert default < 0.3 < control


def test_a_fit_scores_each_point_as_a_plain_run_does(tmp_path):
    flags = [*CPU, *ADAPTIVE, "--quiet-start"]
    plain = tags(TASK.run(TASK.place(tmp_path), *flags).stderr)["search_likelihood"]
    assert plain in run(NBODY, *TASK.arguments(*flags, "--scan", "1=200:300:2"), cwd=tmp_path).stdout
