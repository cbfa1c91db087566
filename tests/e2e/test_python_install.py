"""Installed in a fresh virtual environment, with the checkout gone, the package and both programs work."""
import json
import os
import re
import shlex
import shutil
import sys

import pytest

from programs import BUILD, ROOT, WORKUNITS, run, thorough

PLAIN = {name: value for name, value in os.environ.items() if not name.startswith(("HALOSTREAM_", "PYTHON"))}
SYSTEM_LIBRARIES = re.compile(r"linux-vdso|.*ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")

EXAMPLE = """
import importlib.metadata, os, shutil, halostream
os.chdir(shutil.copytree(halostream.EXAMPLES, "workunits"))
assert importlib.metadata.version("halostream") == halostream.__version__
model = halostream.NBody("orphan.lua", data="orphan.hist")
print(model.score([0.05, 1, 0.2, 0.2, 12, 0.2, 200], seed=1).total)
assert len(model.run([0.05, 1, 0.2, 0.2, 12, 0.2, 200]).skycoord()) == 200
stripe = halostream.Stripe("stripe/astronomy_parameters.txt", "stripe/stars.txt", modfit=True)
print(stripe.score().total)
assert halostream.fit(stripe, "local", vary=["q"], checkpoint="fit.ck").errors["q"] > 0
"""

# Another package's copy, under the usual soname and with global symbols, which ends the process if it is called.
OTHER_NLOPT = """
#include <stdlib.h>
void nlopt_create(void) { abort(); }
int is_other(void) { return 1; }
"""
LOAD_OTHER = "import ctypes; ctypes.CDLL('./other.so', ctypes.RTLD_GLOBAL)\n"
FIND_OTHER = "import ctypes; assert ctypes.CDLL('libnlopt.so.0').is_other()\n"
FIT = """
import halostream
stripe = halostream.Stripe("workunits/stripe/astronomy_parameters.txt", "workunits/stripe/stars.txt", modfit=True)
print(halostream.fit(stripe, "local", vary=["q"]).values)
"""


def copy_of_checkout(folder):
    return shutil.copytree(ROOT, folder / "checkout", ignore=lambda where, names: [
        name for name in names if where == str(ROOT) and name.startswith(("build", ".git", ".mypy")) and
        name != ".gitignore"])


def environment(folder):
    run(sys.executable, "-m", "venv", folder / "venv", cwd=folder, env=PLAIN)
    return folder / "venv" / "bin"


def pip(programs, *arguments, cwd, status=0, **variables):
    return run(programs / "pip", *arguments, cwd=cwd, env={**PLAIN, **variables}, status=status, timeout=1800)


def assert_works(programs, folder):
    totals = [json.loads((WORKUNITS / name / "reference.json").read_text())["scores"]["search_likelihood"]
              for name in ("orphan-brief", "stripe")]
    assert list(map(float, run(programs / "python", "-c", EXAMPLE, cwd=folder, env=PLAIN).stdout.split())) == totals
    for example in folder / "workunits" / "orphan-brief", folder / "workunits" / "stripe":
        name, *arguments = (example / "command").read_text().split()
        done = run(programs / name, "--validate", "reference.json", *arguments, cwd=example, env=PLAIN)
        assert "match exactly" in done.stderr

    [native] = programs.parent.glob("lib/*/site-packages/halostream/_native")
    assert (native.parent / "py.typed").exists() and len(list((native / "licences").iterdir())) > 5
    for name in "libhalostream.so", "milkyway_nbody", "milkyway_separation":
        for library, path in re.findall(r"(?m)^\t(\S+)(?: => (.*) \()?", run("ldd", native / name, cwd="/").stdout):
            assert SYSTEM_LIBRARIES.match(library) or path == str(native / library)


def assert_keeps_apart_from_another_nlopt(programs, folder):
    (folder / "other.c").write_text(OTHER_NLOPT)
    run("cc", "-shared", "-fPIC", "-Wl,-soname,libnlopt.so.0", "other.c", "-o", "other.so", cwd=folder)
    before, after = (run(programs / "python", "-c", code, cwd=folder, env=PLAIN).stdout
                     for code in (LOAD_OTHER + FIT, FIT + LOAD_OTHER + FIND_OTHER))
    assert before == after


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return environment(tmp_path_factory.mktemp("environment"))


def test_from_a_wheel(programs, tmp_path):
    """To be quick, it builds without optimisation, which changes no bit, and with the Lua that is here already."""
    checkout = copy_of_checkout(tmp_path)
    pip(programs, "wheel", "--no-deps", "--wheel-dir", tmp_path, ".", cwd=checkout,
        CMAKE_ARGS=f"-DCMAKE_C_FLAGS_RELEASE=-O0 -DHALOSTREAM_LUA_SOURCE={BUILD.resolve() / 'lua-source'}")
    shutil.rmtree(checkout)
    [wheel] = tmp_path.glob("halostream-*-py3-none-linux_*.whl")
    pip(programs, "install", "--no-compile", wheel, cwd=tmp_path)
    assert_works(programs, tmp_path)
    assert_keeps_apart_from_another_nlopt(programs, tmp_path)


def test_a_missing_library_names_the_command_that_installs_it(programs, tmp_path):
    done = pip(programs, "wheel", "--no-deps", ".", cwd=copy_of_checkout(tmp_path), status=1,
               PKG_CONFIG_LIBDIR=str(tmp_path))
    assert re.search(r"Halostream needs libsleef-dev.*sudo apt-get install cmake .* libsleef-dev",
                     " ".join((done.stdout + done.stderr).split()))


@thorough
@pytest.mark.parametrize("source", ["git URL", "manual"])
def test_from_source(source, tmp_path):
    checkout, programs = tmp_path / "clone", environment(tmp_path)
    run("git", "clone", "--quiet", ROOT.as_uri(), checkout, cwd=tmp_path)
    command = re.search(r"(?m)^pip (install .*)", (checkout / "docs" / "users" / "python.md").read_text())[1]
    arguments = shlex.split(command, comments=True) if source == "manual" else ["install", f"git+{checkout.as_uri()}"]
    pip(programs, *arguments, cwd=checkout)
    shutil.rmtree(checkout)
    assert_works(programs, tmp_path)
