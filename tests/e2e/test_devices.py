"""Both programs on machines whose OpenCL is missing, broken or wrong: the result must stay the reference's."""
import os
import re
import signal
import subprocess
import time

import pytest

from machines import EXAMPLES, ORPHAN, STRIPE, back_end, complaints, mock, name_of, profile_section, rewrite
from programs import NBODY, SEPARATION, WORKUNITS, run

each_example = pytest.mark.parametrize("example", EXAMPLES, ids=name_of)


def assert_fell_back(done, reason, midway=False):
    [line] = complaints(done)
    assert reason in line and "the CPU carries on" in line
    assert back_end(done).startswith("opencl" if midway else "simd")
    assert "match exactly" in done.stderr


# Faults at the start

@each_example
def test_no_loader(tmp_path, example):
    (tmp_path / "libOpenCL.so.1").write_text("not a library")
    env = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}
    assert_fell_back(example.validate(tmp_path, "--device", 0, env=env), "no OpenCL loader")
    assert "no OpenCL loader" in run(example.program, "--list-devices", cwd=tmp_path, env=env).stdout


FAULTS = {
    "no platform": ({**os.environ, "OCL_ICD_VENDORS": "/nonexistent"}, "no OpenCL platform is installed"),
    "no device": (mock(devices=";"), "there is no OpenCL device 0"),
    "no doubles": (mock(devices="!AMD"), "it has no double precision"),
    "no doubles, and harm to the CPU's rounding": (mock("rounding", "!AMD"), "it has no double precision"),
    "little memory": (mock("memory:10000"), "has too little memory"),
    "no context": (mock("context"), "clCreateContext failed for Mock GPU 0.0: CL_DEVICE_NOT_AVAILABLE (-2)"),
    "memory taken": (mock("allocation:5"), "CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)"),
    "failed build": (mock("build:barrier"), "CL_BUILD_PROGRAM_FAILURE (-11)"),
    "contraction": (mock("contraction"), "wrong answer in the arithmetic check: a * b + c"),
    "one bit of arithmetic": (mock("bit:arithmetic:1:52016:0:1"), "wrong answer in the arithmetic check: a / b"),
    "lost at once": (mock("lost:3"), "CL_OUT_OF_RESOURCES (-5)"),
}


@each_example
@pytest.mark.parametrize("fault", FAULTS)
def test_auto_falls_back_and_opencl_refuses(tmp_path, example, fault):
    env, reason = FAULTS[fault]
    assert_fell_back(example.validate(tmp_path, "--device", 0, env=env), reason)
    refused = example.validate(tmp_path, "--device", 0, "--backend", "opencl", env=env, status=example.opencl_status)
    assert reason in refused.stderr and "Back end" not in refused.stderr and "<search_likelihood>" not in refused.stderr


def test_a_failed_build_shows_its_log(tmp_path):
    done = ORPHAN.validate(tmp_path, "--backend", "opencl", env=mock("build:barrier"), status=7)
    assert "the mock driver was told to fail" in done.stderr


@pytest.mark.parametrize("example, fault", [(ORPHAN, "bit:advance:2:3200:0:1"), (STRIPE, "bit:summarization:0:0:0:1")],
                         ids=name_of)
def test_one_wrong_bit_in_a_kernel_fails_the_check_and_the_self_test(tmp_path, example, fault):
    assert_fell_back(example.validate(tmp_path, "--device", 0, env=mock(fault)), "wrong answer")
    done = run(example.program, "--self-test", "--backend", "opencl", "--cl-cache", "", cwd=tmp_path, env=mock(fault),
               status=None)
    assert done.returncode != 0 and re.search(r"opencl \(Mock GPU 0.0\): FAILED: .*wrong answer", done.stdout)


@each_example
def test_the_self_test_covers_every_instruction_set_and_device(tmp_path, example):
    env = mock(devices="!AMD,Mock Vendor")
    listing = run(example.program, "--list-devices", cwd=tmp_path, env=env).stdout
    sets = re.findall(r"scalar|avx\d+|neon", re.search(r"instruction sets:.*", listing)[0])
    done = run(example.program, "--self-test", "--nthreads", 2, "--cl-cache", "", cwd=tmp_path, env=env)
    assert re.findall(r"(.*): passed", done.stdout) == [
        "scalar", *(f"simd ({name}, 2 threads)" for name in sets), "opencl (Mock GPU 0.1)"]
    assert "opencl (Mock GPU 0.0): skipped, since it has no double precision" in done.stdout


# Faults in mid-run

# Without the checks at the start, launches are counted from the first of the real work.
MIDWAY = ("--device", 0, "--cl-unchecked", "--non-responsive")


@pytest.mark.parametrize("fault", ["lost", "lost-quietly"])
def test_a_device_lost_midway_through_a_simulation(tmp_path, fault):
    kernels = profile_section(ORPHAN.validate(tmp_path, *MIDWAY, "--profile", env=mock()).stderr, "Kernel")
    last = int(sum(row[0] for row in kernels.values()))
    for launch in (1, last // 3, last - 12, last):  # the third is in the best-likelihood window
        done = ORPHAN.validate(tmp_path, *MIDWAY, env=mock(f"{fault}:{launch}"))
        assert_fell_back(done, "CL_OUT_OF_RESOURCES", midway=True)


@pytest.mark.parametrize("fault", ["lost:1", "lost:6", "lost-quietly:2", "lost-quietly:9"])
def test_a_device_lost_midway_through_an_integral(tmp_path, fault):
    assert_fell_back(STRIPE.validate(tmp_path, *MIDWAY, env=mock(fault)), "CL_OUT_OF_RESOURCES", midway=True)


@each_example
def test_a_device_that_hangs(tmp_path, example):
    # The first launch hangs, so that no launch can merely be slow.
    done = example.validate(tmp_path, *MIDWAY, "--gpu-timeout", 0.05, env=mock("hang:1"))
    assert_fell_back(done, "it has stopped answering", midway=True)


@pytest.mark.parametrize("example, fault", [
    (ORPHAN, "bit:pull_reference:5:2:8:30"),  # every force is a little wrong
    (ORPHAN, "bit:export_bodies:2:480:0:3"),  # one bit of one body is wrong on its way back
    (STRIPE, "bit:summarization:0:0:8:3"),
    (STRIPE, "bit:star_scores:0:2:8:1"),
], ids=name_of)
def test_a_device_that_goes_wrong_midway(tmp_path, example, fault):
    assert_fell_back(example.validate(tmp_path, *MIDWAY, env=mock(fault)), "wrong answer", midway=True)


# Builds

def builds(done, program):
    """How each build of a program began, and its flags."""
    return re.findall(rf"^(Building|Loading) {program} .*?with (.*)$", done.stderr, re.MULTILINE)


def test_a_tuned_variant_is_tried_first_and_only_on_its_vendor(tmp_path):
    def variants(vendor, *flags):
        done = ORPHAN.validate(tmp_path, "--backend", "opencl", "--verbose", *flags, env=mock("build:-DNVIDIA", vendor))
        return ["-DNVIDIA" in flags for _, flags in builds(done, "nbody")]

    assert variants("NVIDIA Corporation") == [True, False]
    assert variants("NVIDIA Corporation", "--force-no-il-kernel") == [False]
    assert variants("AMD") == [False]


def test_work_groups_shrink_to_what_the_kernels_allow(tmp_path):
    done = STRIPE.validate(tmp_path, "--backend", "opencl", "--verbose", env=mock("kernel-limit:40"))
    assert "-DGROUP_SIZE=32 " in builds(done, "separation")[-1][1]


def test_the_cache_is_used_and_is_harmless_when_bad(tmp_path):
    cache = tmp_path / "cache"

    def how_built(fault="build:barrier", folder=cache):
        # The default fault stops at the smallest program, since PoCL is slow to export a large one.
        done = STRIPE.validate(tmp_path, "--device", 0, "--verbose", "--cl-cache", folder, env=mock(fault))
        return [how for how, _ in builds(done, "arithmetic")]

    assert how_built() == ["Building"]
    assert how_built() == ["Loading"]
    [entry] = cache.iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:len(whole) // 2], whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:]):
        entry.write_bytes(damaged)
        assert how_built() == ["Building"]
    rewrite(entry, b"OpenCL 1.2 mock", b"OpenCL 1.1 mock")  # as an older driver would have left it
    assert how_built() == ["Building"]
    rewrite(entry, b"x.a + x.b", b"x.a - x.b")  # or an older release
    assert how_built() == ["Building"]
    assert how_built("bit:arithmetic:1:52016:0:1") == ["Loading", "Building"]  # what is loaded is checked too
    assert how_built() == ["Loading"] and list(cache.iterdir()) == [entry]
    assert how_built(folder=entry / "under a file") == ["Building"]
    assert how_built("binary build:barrier") == ["Building"]


# Politeness and diagnosis

def test_politeness_shapes_launches_and_not_results(tmp_path):
    def profile(*flags):
        done = STRIPE.validate(tmp_path, "--backend", "opencl", "--profile", *flags, env=mock())
        return profile_section(done.stderr, "Kernel")["star_probabilities"][0], profile_section(done.stderr, "Phase")

    whole, phases = profile("--non-responsive", "--gpu-polling-mode", 1, "--gpu-wait-factor", 0.5)
    assert "rest for --gpu-duty" not in phases
    sliced, phases = profile("--gpu-target-frequency", 100000, "--gpu-duty", 70)
    assert sliced > 2 * whole and "rest for --gpu-duty" in phases


@each_example
def test_the_profile_accounts_for_every_buffer(tmp_path, example):
    text = example.validate(tmp_path, "--backend", "opencl", "--profile", "--verbose", env=mock()).stderr
    buffers = profile_section(text, "Buffer")
    now, peak = buffers.pop("all buffers")
    assert now == 0 and max(row[2] for row in buffers.values()) < peak <= sum(row[2] for row in buffers.values())
    assert all(size > 0 for _, size in profile_section(text, "Transfer").values())
    assert "from a sample" not in text and "nothing has written" not in text and "never freed" not in text


def test_sigusr1_prints_the_profile_during_a_run(tmp_path):
    # With an empty cache PoCL's compiler runs, and installs signal handlers of its own.
    env = mock(POCL_CACHE_DIR=str(tmp_path / "pocl"))
    stripe = WORKUNITS / "stripe"
    command = [SEPARATION, "--backend", "opencl", "--cl-cache", "", "--quadrature", "direct", "-f",
               "-a", stripe / "astronomy_parameters.txt", "-s", stripe / "stars.txt"]
    log = tmp_path / "log"
    with log.open("w") as file, subprocess.Popen(command, cwd=tmp_path, env=env, stderr=file) as process:
        for _ in range(3000):  # a signal is lost if it comes before the program has taken its handlers back
            text = log.read_text()
            if "all buffers" in text or process.poll() is not None:
                break
            if "Back end" in text:
                process.send_signal(signal.SIGUSR1)
            time.sleep(0.1)
        process.terminate()
    text = log.read_text()
    assert profile_section(text, "Buffer")["stars"][1] > 0 and "probabilities" in profile_section(text, "Kernel")
    assert process.returncode == -signal.SIGTERM


@each_example
def test_every_captured_launch_replays(tmp_path, example):
    folder = tmp_path / "captures"
    done = example.validate(tmp_path, "--backend", "opencl", "--profile", "--cl-capture", folder, env=mock())
    files = {re.fullmatch(r"\d+-(?:check-)?(\w+)-1\.capture", path.name)[1]: path for path in sorted(folder.iterdir())}
    assert files.keys() == profile_section(done.stderr, "Kernel").keys()
    for path in files.values():
        assert "Every buffer is the same" in run(NBODY, "--cl-replay", path, "--cl-cache", "", cwd=tmp_path).stdout


def test_a_capture_never_comes_to_nothing_in_silence(tmp_path):
    capture = ("--cl-capture", tmp_path / "captures")
    done = STRIPE.validate(tmp_path, *capture, "--cl-capture-launches", "misspelt", "--device", 0, env=mock())
    assert "no launch of 'misspelt' was captured" in done.stderr
    assert "records no work on the CPU" in STRIPE.validate(tmp_path, *capture).stderr
    refused = STRIPE.validate(tmp_path, "--cl-capture-launches", "*", status=None)
    assert refused.returncode != 0 and "needs --cl-capture DIR" in refused.stderr


def test_a_replay_names_the_element_that_a_device_got_wrong(tmp_path):
    folder = tmp_path / "captures"
    ORPHAN.validate(tmp_path, "--device", 0, "--cl-unchecked", "--cl-capture", folder, "--cl-capture-launches",
                    "export_bodies:2", env=mock("bit:export_bodies:2:488:0:2"))
    [path] = folder.iterdir()
    done = run(SEPARATION, "--cl-replay", path, "--cl-cache", "", cwd=tmp_path, status=20)
    assert "the buffer phases differs first in element 10, at byte 8 of 48" in done.stderr

    path.write_bytes(path.read_bytes()[:-1])
    assert "damaged or cut short" in run(NBODY, "--cl-replay", path, cwd=tmp_path, status=7).stderr
