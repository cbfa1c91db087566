"""Which device a run takes, on machines made to order, and which it takes next when that one fails."""
import os
import re

import pytest

from machines import EXAMPLES, MOCK_DRIVER, STRIPE, back_end, complaints, mock, name_of, profile_section
from programs import NBODY, SEPARATION, WORKUNITS, run, warnings_of_short_run
from tasks import nbody_task

each_example = pytest.mark.parametrize("example", EXAMPLES, ids=name_of)
SHOWCASE = ("-f", WORKUNITS / "orphan.lua", "-t", "--seed", "1", "--nthreads", "1", "--cl-cache", "")


def opened(done):
    return re.findall(r"^mock driver: opening (.*)$", done.stderr, re.MULTILINE)


# Flags, and machines without a GPU

def test_the_list_says_what_is_usable_and_why_not(tmp_path):
    env = mock(devices="!AMD;;NVIDIA Corporation,NVIDIA Corporation")
    listing = run(SEPARATION, "--list-devices", cwd=tmp_path, env=env).stdout
    assert re.findall(r"usable: +(.*)", listing) == [
        "no, it has no double precision",
        "yes, with --device 1 or --platform 2 --device 0; --backend opencl takes this one if it is the fastest",
        "yes, with --device 2 or --platform 2 --device 1; --backend opencl takes this one if it is the fastest"]
    assert re.search(r"Platform 1: .*\n  it has no devices", listing)
    assert all(listing.count(f"    {field}:") == 3 for field in ("driver", "doubles", "memory", "work-groups"))
    listing = run(SEPARATION, "--list-devices", "--device", 2, cwd=tmp_path, env=env).stdout
    assert re.findall(r"(\d); --backend opencl (.*)", listing) == [("1", "takes this one")]


def test_mesas_doubles_are_not_recommended(tmp_path):
    """Its fma is not fused."""
    listing = run(SEPARATION, "--list-devices", cwd=tmp_path, env=mock(devices="!AMD+driver=rusticl")).stdout
    assert "Platform 0: rusticl" in listing and "no, it has no double precision\n" in listing


@pytest.mark.parametrize("flags, name", [(("--platform", 2, "--device", 1), "2.1"),
                                         (("--platform-vendor", "ATI"), "3.0")])
def test_flags_choose_across_platforms(tmp_path, flags, name):
    done = STRIPE.validate(tmp_path, *flags, env=mock(devices="!AMD;;Intel,Intel;Advanced Micro Devices, Inc."))
    assert back_end(done) == f"opencl (Mock GPU {name})"


@each_example
def test_a_small_job_never_opens_opencl(tmp_path, example):
    done = example.validate(tmp_path, env=mock("this fault would abort the driver"))
    assert back_end(done).startswith("simd") and not complaints(done)


@pytest.mark.parametrize("env, reason", [
    ({**os.environ, "LD_LIBRARY_PATH": "no-loader"}, "no OpenCL loader"),
    ({**os.environ, "OCL_ICD_VENDORS": "/nonexistent"}, "no OpenCL platform is installed"),
    ({**os.environ, "OCL_ICD_VENDORS": "libpocl.so.2"}, "OpenCL offers no usable one"),
    (mock(devices=";"), "OpenCL offers no usable one"),
    (mock(devices="!AMD"), "Mock GPU 0.0 is not usable: it has no double precision"),
])
def test_a_large_job_looks_for_a_gpu_and_only_notes_that_there_is_none(tmp_path, env, reason):
    (tmp_path / "no-loader").mkdir()
    (tmp_path / "no-loader/libOpenCL.so.1").write_text("not a library")
    done = run(NBODY, "--stop-after", 1, *SHOWCASE, cwd=tmp_path, env=env, status=21)
    assert done.stderr.startswith(f"No GPU is used: {reason} (see --list-devices)\nBack end: simd")
    assert not complaints(done)


def test_a_gpu_that_fails_is_warned_of_though_nobody_asked_for_it(tmp_path):
    done = run(NBODY, "--stop-after", 1, *SHOWCASE, cwd=tmp_path, env=mock("context"), status=21)
    [line] = complaints(done)
    assert "clCreateContext" in line and back_end(done).startswith("simd")


def test_a_large_job_weighs_a_gpu_against_the_cpu(tmp_path):
    done = run(NBODY, "--stop-after", 1, "--verbose", *SHOWCASE, cwd=tmp_path, env=mock(), status=21)
    cpu, gpu = map(float, re.search(r"Expecting (\S+) s on the CPU and (\S+) s on Mock", done.stderr).groups())
    assert cpu == gpu or back_end(done).startswith("opencl" if gpu < cpu else "simd")


def test_a_driver_that_cannot_be_loaded_is_named(tmp_path):
    broken = tmp_path / "broken.icd"
    broken.write_text("libuninstalled-driver.so.1\n")
    env, reason = {**mock(), "OCL_ICD_VENDORS": str(tmp_path)}, f"the OpenCL driver {broken} cannot be loaded"
    refused = STRIPE.validate(tmp_path, "--backend", "opencl", env=env, status=1)
    assert f"{reason}: libuninstalled-driver.so.1: " in refused.stderr
    assert run(NBODY, "--list-devices", cwd=tmp_path, env=env).stdout.count(reason) == 1

    (tmp_path / "cpu.icd").write_text("libpocl.so.2\n")
    (tmp_path / "empty.icd").write_text("")
    done = run(NBODY, "--stop-after", 1, *SHOWCASE, cwd=tmp_path, env=env, status=21)
    assert done.stderr.startswith(f"No GPU is used: {reason} (see --list-devices)\n")
    listing = run(NBODY, "--list-devices", cwd=tmp_path, env=env).stdout
    assert "Platform 0" in listing and re.findall(r"(\w+)\.icd cannot be loaded", listing) == ["broken", "empty"]


def test_a_driver_that_loads_but_finds_no_hardware_is_named(tmp_path):
    env = mock(MOCK_CL_OCLGRIND="/nothing/to/wrap")
    listing = run(NBODY, "--list-devices", cwd=tmp_path, env=env).stdout
    assert f"OpenCL: the OpenCL driver {MOCK_DRIVER} offers no platform" in listing


# Measuring. The mock makes the speeds up, so nothing here depends on a clock.

HALF = "AMD+name=half+units=60+speed=16000/2"
THIRTY_SECOND = "NVIDIA+name=thirty-second+units=68+speed=13000/32"
SIXTY_FOURTH = "NVIDIA+name=sixty-fourth+units=76+speed=48000/64"


def begin_production(folder, devices, *flags, fault="trace"):
    """The first step of a run of 40,000 bodies."""
    return run(NBODY, "--stop-after", 1, "--checkpoint-interval", -1, "--cl-unchecked", "--cl-cache", "", "--verbose",
               "-f", WORKUNITS / "orphan.lua", "-t", "--seed", 1, *flags,
               "-np", 7, "-p", 4, 1, 0.2, 0.2, 12, 0.2, 40000, cwd=folder, env=mock(fault, devices), status=21)


@pytest.mark.parametrize("devices, gravity, winner", [
    (f"{THIRTY_SECOND},{SIXTY_FOURTH};{HALF}", "reference", "half"),
    (f"{THIRTY_SECOND},{SIXTY_FOURTH};{HALF}", "fast", "sixty-fourth"),
    (f"{THIRTY_SECOND};{HALF}", "fast", "half"),
])
def test_auto_takes_the_gpu_that_is_fastest_in_the_jobs_precision(tmp_path, devices, gravity, winner):
    done = begin_production(tmp_path, devices, "--nthreads", 1, "--gravity", gravity)
    assert back_end(done) == f"opencl ({winner})" and not complaints(done)
    assert sorted(opened(done)) == sorted(re.findall(r"name=([\w-]+)", devices))
    assert "half does 8000 GFLOP/s in doubles and 16000 in floats" in done.stderr


@each_example
def test_opencl_measures_too_but_only_one_card_of_each_model(tmp_path, example):
    env = mock("trace", f"{SIXTY_FOURTH},{SIXTY_FOURTH};{HALF},{HALF},{HALF}")
    done = example.validate(tmp_path, "--backend", "opencl", env=env)
    assert back_end(done) == "opencl (half)" and opened(done) == ["sixty-fourth", "half"]


@pytest.mark.parametrize("devices, flags", [(HALF, ("--backend", "opencl")), (f"{HALF};{SIXTY_FOURTH}", ("-d", 0))])
def test_nothing_is_measured_where_there_is_no_choice(tmp_path, devices, flags):
    done = STRIPE.validate(tmp_path, "--profile", *flags, env=mock("trace", devices))
    assert opened(done) == ["half"] and profile_section(done.stderr, "Kernel").get("speed", [0])[0] == 0


@pytest.mark.parametrize("speed, gravity, expected", [
    ("12700/64", "fast", "opencl"), ("12700/64", "reference", "simd"), ("1900/32", "fast", "simd"),
    ("12700/2", "reference", "opencl")])
def test_a_desktop_of_sixteen_threads_weighs_its_card_in_the_jobs_precision(tmp_path, speed, gravity, expected):
    done = begin_production(tmp_path, f"NVIDIA+speed={speed}", "--nthreads", 16, "--gravity", gravity)
    assert back_end(done).startswith(expected) and opened(done) == ["Mock GPU 0.0"]


def test_an_adaptive_run_opens_a_gpu_only_beside_few_threads(tmp_path):
    adaptive = ("--gravity", "fast", "--stepping", "adaptive")
    done = begin_production(tmp_path, HALF, "--nthreads", 16, *adaptive)
    assert back_end(done).startswith("simd") and not opened(done)

    def expected_on_device(*flags):
        done = begin_production(tmp_path, "AMD+speed=60000/2", "--nthreads", 1, *flags)
        assert back_end(done).startswith("opencl")
        return float(re.search(r"and (\S+) s on Mock", done.stderr)[1])
    assert expected_on_device(*adaptive) < expected_on_device("--gravity", "fast") / 5


# The next device

TWO_DRIVERS = "AMD+name=first+speed=20000/2;AMD+name=second+speed=10000/2+sound"
UNCHECKED = ("--backend", "opencl", "--cl-unchecked", "--non-responsive", "--profile")
MEASURING = 14  # the launches that come before the real work, on such fast cards


@each_example
@pytest.mark.parametrize("fault, reason", [("context", "clCreateContext"), ("contraction", "arithmetic check"),
                                           ("memory:10000", "too little memory"), ("build:barrier", "clBuildProgram")])
def test_a_device_that_fails_at_the_start_yields_to_the_next(tmp_path, example, fault, reason):
    done = example.validate(tmp_path, "--platform-vendor", "AMD", env=mock(fault, TWO_DRIVERS))
    [line] = complaints(done)
    assert "first" in line and reason in line and line.endswith("another device is tried")
    assert back_end(done) == "opencl (second)"


def test_auto_goes_on_to_the_next_gpu_only_if_that_beats_the_cpu(tmp_path):
    for speed, expected in ("10000/2", "opencl (Mock GPU 1.0)"), ("10/64", "simd"):
        done = begin_production(tmp_path, f"{HALF};AMD+sound+speed={speed}", "--nthreads", 1, fault="build:barrier")
        assert back_end(done).startswith(expected) and len(complaints(done)) == 1


def test_the_cpu_carries_on_or_opencl_refuses_only_after_the_last_device(tmp_path):
    env = mock("build:barrier", "AMD;AMD")
    first, second = complaints(STRIPE.validate(tmp_path, "--platform-vendor", "AMD", env=env))
    assert first.endswith("another device is tried") and second.endswith("the CPU carries on")
    assert len(complaints(STRIPE.validate(tmp_path, "--backend", "opencl", env=env, status=1))) == 1


def test_a_device_that_was_named_has_no_successor(tmp_path):
    done = STRIPE.validate(tmp_path, "--device", 0, env=mock("trace context", TWO_DRIVERS))
    assert opened(done) == ["first"] and back_end(done).startswith("simd")


def launches(done):
    kernels = profile_section(done.stderr, "Kernel")
    return int(sum(row[0] for row in kernels.values()))


def assert_moved_on(done, through=("second",)):
    assert back_end(done) == "opencl (first)" and "the CPU carries on" not in done.stderr
    assert tuple(re.findall(r"^Going on with opencl \((.*)\)$", done.stderr, re.MULTILINE)) == through
    assert len(complaints(done)) == len(through)


def test_a_simulation_moves_to_the_next_device_midway_and_repeats_nothing(tmp_path):
    task = nbody_task(steps=200)
    task.run(task.place(tmp_path), "--result", "right.json")

    def suffering(fault):
        return task.run(tmp_path, "--validate", "right.json", "--cl-cache", "", *UNCHECKED,
                        env=mock(fault, TWO_DRIVERS))
    whole = launches(suffering(""))
    # The last two are in the best-likelihood window, where requests for the bodies are outstanding.
    for fault in ("bit:pull_reference:5:2:8:1", f"lost:{whole // 8}", f"lost:{whole * 3 // 8}",
                  f"lost-quietly:{whole * 7 // 8}"):
        done = suffering(fault)
        assert_moved_on(done)
        assert "done again" not in done.stderr and 0.95 * whole < launches(done) < 1.1 * whole


@pytest.mark.parametrize("fault", [f"lost:{MEASURING + 6}", "bit:summarization:0:0:8:3"])
def test_an_integral_moves_to_the_next_device_midway(tmp_path, fault):
    assert_moved_on(STRIPE.validate(tmp_path, *UNCHECKED, env=mock(fault, TWO_DRIVERS)))


@pytest.mark.parametrize("stepping", ["fixed", "adaptive"])
def test_a_run_outlives_two_devices(tmp_path, stepping):
    task, three = nbody_task(), TWO_DRIVERS.replace(";", ";AMD+name=between+speed=15000/2;")
    task.run(task.place(tmp_path), "--stepping", stepping, "--result", "right.json")
    done = task.run(tmp_path, "--stepping", stepping, "--validate", "right.json", "--cl-cache", "", *UNCHECKED,
                    env=mock(f"lost:{MEASURING + 30}", three))
    assert_moved_on(done, through=("between", "second"))


@pytest.mark.parametrize("stepping", ["fixed", "adaptive"])
def test_a_device_that_fails_as_a_run_resumes_costs_no_checkpoint(tmp_path, stepping):
    task = nbody_task()
    task.run(task.place(tmp_path), "--stepping", stepping, "--result", "right.json")
    task.run(tmp_path, "--stepping", stepping, "--stop-after", 5, status=21)
    done = task.run(tmp_path, "--stepping", stepping, "--validate", "right.json", "--cl-cache", "", *UNCHECKED,
                    env=mock(f"lost:{MEASURING + 1}", TWO_DRIVERS))
    assert_moved_on(done)
    assert "Resumed from" in done.stdout and len(warnings_of_short_run(done.stderr)) == 1
