"""The guards that keep a green run honest: against skips, sanitizers' reports, empty tests and tests' packages."""
import os
import shutil
import sys

import pytest
from programs import BUILD, ROOT, run

ALLOWED = "the public data is not here"
PYTEST = f"{sys.executable} -B -m pytest -q -c {ROOT / 'setup.cfg'}"
UNLISTED = "not in tests/allowed-skips.txt:\n  toy: "
PASSING = "import pytest\ndef test_passes(): pass\n"
SKIPS = {
    "call": "def test_it(): pytest.skip('no tool')",
    "mark": "@pytest.mark.skipif(True, reason='no tool')\ndef test_it(): pass",
    "fixture": "@pytest.fixture\ndef tool(): pytest.skip('no tool')\ndef test_it(tool): pass",
    "import": "def test_it(): pytest.importorskip('no_such_module')",
    "collection": "pytest.importorskip('no_such_module')",
    "no parameters": "@pytest.mark.parametrize('case', [])\ndef test_it(case): pass",
    "xfail": "@pytest.mark.xfail\ndef test_it(): assert False",
    "xpass": "@pytest.mark.xfail\ndef test_it(): pass",
    "unittest": "import unittest\n@unittest.skip('no tool')\ndef test_it(): pass",
    "longer reason": f"def test_it(): pytest.skip('{ALLOWED}, nor is a tool')",
    "beside an allowed one": f"def test_a(): pytest.skip('no tool')\ndef test_b(): pytest.skip('{ALLOWED}')",
}


def run_tests(folder, command, properties="", ci="true", status=0):
    """Runs a shell command as one of a build's two tests, and returns what follows CTest's own summary."""
    (folder / "CTestTestfile.cmake").write_text(f"""
        add_test(other true)
        add_test(toy sh -c [[{command}]])
        set_tests_properties(toy PROPERTIES LABELS toy {properties})""")
    done = run(ROOT / "scripts" / "run-tests", folder, cwd=folder, env={**os.environ, "CI": ci}, status=status)
    return done.stdout.partition("Total Test time")[2]


def pytest_command(folder, source):
    (folder / "test_passing.py").write_text(PASSING)
    (folder / "test_toy.py").write_text(f"import pytest\n{source}\n")
    return f"{PYTEST} test_passing.py test_toy.py"


@pytest.mark.parametrize("kind", SKIPS)
def test_a_skip_in_pytest_fails_ci(kind, tmp_path):
    assert UNLISTED in run_tests(tmp_path, pytest_command(tmp_path, SKIPS[kind]), status=1)


def test_deselection_fails_ci(tmp_path):
    assert UNLISTED in run_tests(tmp_path, pytest_command(tmp_path, "def test_it(): pass") + " -k passes", status=1)


@pytest.mark.parametrize("command, properties", [
    ("seq 100000; echo Skipped: no tool; seq 100000", ""),
    ("exit 77", "SKIP_RETURN_CODE 77"),
    ("true", "DISABLED ON"),
])
def test_a_skip_elsewhere_fails_ci_but_not_a_user(command, properties, tmp_path):
    assert UNLISTED in run_tests(tmp_path, command, properties, status=1)
    assert UNLISTED in run_tests(tmp_path, command, properties, ci="")


def test_a_listed_skip_is_only_reported(tmp_path):
    command = pytest_command(tmp_path, f"def test_it(): pytest.skip('{ALLOWED}')") + f" && echo skipped: {ALLOWED}"
    summary = run_tests(tmp_path, command)
    assert summary.count(ALLOWED) == 2 and "not in" not in summary


def test_a_run_without_skips_keeps_its_status(tmp_path):
    assert "Skipped" not in run_tests(tmp_path, pytest_command(tmp_path, ""))
    run_tests(tmp_path, "false", ci="", status=8)
    run(ROOT / "scripts" / "run-tests", tmp_path, "-R", "no such test", cwd=tmp_path, status=8)


FAULTY = """
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
static volatile int number = 2147483647;
static int changed; /* TSan can miss two writes at one instant, so they take turns, in a way that orders nothing */
static void *change(void *unused) { number = 0; __atomic_store_n(&changed, 1, __ATOMIC_RELAXED); return unused; }
int main(int argc, char **argv) {
    char *volatile bytes = malloc(1);
    pthread_t thread;
    if (!strcmp(argv[1], "heap-buffer-overflow")) bytes[argc] = 0;
    if (!strcmp(argv[1], "leaked")) for (int i = 0; i < 100; i++) bytes = malloc(1);
    if (!strcmp(argv[1], "signed integer overflow")) number += argc;
    if (!strcmp(argv[1], "data race")) {
        pthread_create(&thread, 0, change, 0);
        while (!__atomic_load_n(&changed, __ATOMIC_RELAXED)) {}
        change(0);
        pthread_join(thread, 0);
    }
    free(bytes);
    return 1;
}
"""
FAULTY_PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(faulty C)
include({ROOT}/cmake/Flags.cmake)
add_executable(faulty faulty.c)
"""


@pytest.mark.parametrize("sanitizers, faults", [
    ("address,undefined", ["heap-buffer-overflow", "leaked", "signed integer overflow"]),
    ("thread", ["data race"]),
])
def test_a_sanitizers_report_fails_a_test_that_accepts_any_status(sanitizers, faults, tmp_path):
    (tmp_path / "faulty.c").write_text(FAULTY)
    (tmp_path / "CMakeLists.txt").write_text(FAULTY_PROJECT)
    run("cmake", "-G", "Ninja", f"-DHALOSTREAM_SANITIZE={sanitizers}", "-DCMAKE_BUILD_TYPE=None", ".", cwd=tmp_path)
    run("ninja", cwd=tmp_path)
    shutil.copy(ROOT / "tests" / "e2e" / "conftest.py", tmp_path)
    for fault in "none", *faults:
        (tmp_path / "test_toy.py").write_text(f"import os\ndef test_it(): os.system('./faulty \"{fault}\"')")
        done = run("setarch", "-R", sys.executable, "-B", "-m", "pytest", cwd=tmp_path, status=int(fault != "none"))
        assert fault == "none" or fault in done.stdout.partition("A sanitizer reported")[2]


def test_a_unit_test_that_checks_nothing_fails(tmp_path):
    program = BUILD / "tests" / "guards" / "idle_suite"
    run(program, "checks", cwd=tmp_path)
    assert "checked nothing" in run(program, cwd=tmp_path, status=1).stdout


@pytest.mark.parametrize("option", ["-DHALOSTREAM_ASSERTS=ON", "-DHALOSTREAM_SANITIZE=address"])
def test_a_build_for_tests_is_neither_installed_nor_packed(option, tmp_path):
    run("cmake", "-G", "Ninja", "-DHALOSTREAM_TESTS=OFF", "-DHALOSTREAM_BOINC=OFF", option, ROOT, cwd=tmp_path)
    for component in "system", "archive":
        done = run("cmake", "--install", ".", "--prefix", "prefix", "--component", component, cwd=tmp_path, status=1)
        assert "This build is for tests" in done.stderr and not (tmp_path / "prefix").exists()
