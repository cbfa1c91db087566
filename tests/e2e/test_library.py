"""The installed C library exports only its header, and its example builds both ways and gives the program's bits."""
import os
import re
import shlex

import pytest

from programs import BUILD, NBODY, ROOT, WORKUNITS, run, tags

POINT = "0.3 1 0.2 0.2 12 0.2 200".split()
INPUTS = WORKUNITS / "orphan.lua", WORKUNITS / "orphan.hist"

pytestmark = pytest.mark.skipif(not (BUILD / "lib" / "libhalostream.so").exists(), reason="built without the library")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("library")
    run("cmake", "--install", BUILD, "--prefix", folder / "first", cwd=folder,
        env={**os.environ, "HALOSTREAM_TRIAL_PACKAGE": "1"})
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    [path] = prefix.rglob("libhalostream.so")
    return path


def assert_scores_as_the_program(example, folder, **options):
    done = run(NBODY, "-f", INPUTS[0], "-h", INPUTS[1], "--gravity=fast", "--stepping=adaptive", "--seed=1", *POINT,
               cwd=folder)
    printed = run(example, *INPUTS, *POINT, cwd=folder, **options).stdout
    assert printed.startswith(f"score {tags(done.stderr)['search_likelihood']}; the first of 200 bodies")


def test_it_exports_its_header_and_nothing_else(prefix, library):
    declared = set(re.findall(r"(?m)^\w.*\b(hs_\w+)\(", (prefix / "include" / "halostream.h").read_text()))
    listed = run("nm", "--dynamic", "--defined-only", library, cwd=prefix).stdout
    assert {line.split()[2].split("@")[0] for line in listed.splitlines() if " A " not in line} == declared
    assert "boinc" not in run("readelf", "--dynamic", library, cwd=prefix).stdout


def test_the_manual_has_every_function(prefix):
    declared = set(re.findall(r"\b(hs_\w+)\(", (prefix / "include" / "halostream.h").read_text()))
    assert not declared - set(re.findall(r"hs_\w+", (ROOT / "docs" / "users" / "library.md").read_text()))


@pytest.mark.parametrize("compiler", ["cc -x c -std=c99", "c++ -x c++ -std=c++11"])
def test_the_header_stands_alone(compiler, prefix):
    run(*compiler.split(), "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "include/halostream.h",
        cwd=prefix)


def test_the_example_builds_with_pkg_config(prefix, library, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "halostream", cwd=tmp_path,
                env={**os.environ, "PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}).stdout
    run("cc", prefix / "share/doc/halostream/example/score.c", *shlex.split(flags), "-o", "score", cwd=tmp_path)
    assert_scores_as_the_program(tmp_path / "score", tmp_path, env={**os.environ, "LD_LIBRARY_PATH": library.parent})


def test_the_example_builds_with_cmake(prefix, tmp_path):
    run("cmake", "-G", "Ninja", "-S", prefix / "share/doc/halostream/example", "-B", ".",
        f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", ".", cwd=tmp_path)
    assert_scores_as_the_program(tmp_path / "score", tmp_path)
