"""Installed, from the .deb or from the archive, both programs run their examples from anywhere."""
import re
import shutil
import tarfile

import pytest

from machines import EXAMPLES
from programs import BUILD, ROOT, run, thorough

PROGRAMS = [example.program.name for example in EXAMPLES]
SYSTEM_LIBRARIES = re.compile(r"linux-vdso|.*ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")


@pytest.fixture
def trial_package(monkeypatch):
    """Lets a build with assertions be installed: see cmake/Flags.cmake."""
    monkeypatch.setenv("HALOSTREAM_TRIAL_PACKAGE", "1")


def assert_examples_run(programs, workunits, scratch, *flags):
    for example in EXAMPLES:
        folder = shutil.copytree(workunits, scratch / example.name) / example.name
        name, *arguments = (folder / "command").read_text().split()
        done = run(programs / name, "--validate", "reference.json", *flags, *arguments, cwd=folder)
        assert "match exactly" in done.stderr


def assert_installed(prefix, scratch):
    assert_examples_run(prefix / "bin", prefix / "share/halostream/workunits", scratch, "--backend", "opencl",
                        "--cl-cache", "")
    assert (prefix / "share/doc/halostream/docs/users/devices.md").exists()
    assert (prefix / "share/doc/halostream/LICENSE").read_text().startswith("MIT License")
    assert {path.name.split(".")[0] for path in prefix.rglob("*.so*")} == {"libhalostream"}
    assert "VERSION" in run(prefix / "share/halostream/workunits/boinc/deploy", "--help", cwd=scratch).stdout
    for name in PROGRAMS:
        assert "PATH" not in run("readelf", "--dynamic", prefix / "bin" / name, cwd=scratch).stdout
        page = re.sub(r"\\f.|\\", "", (prefix / f"share/man/man1/{name}.1").read_text())  # without its markup
        flags = re.findall(r"\[(?:-.\|)?(--[\w.-]{3,})", run(prefix / "bin" / name, "--usage", cwd=scratch).stdout)
        assert len(flags) > 30 and not [flag for flag in flags if flag not in page]
        assert ".SH EXAMPLES" in page


def pack(generator, pattern, scratch):
    run("cpack", "-G", generator, "-B", scratch, cwd=BUILD)
    [package] = scratch.glob(pattern)
    return package


def test_install(trial_package, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix", cwd=tmp_path)
    assert_installed((tmp_path / "prefix").rename(tmp_path / "moved"), tmp_path)


def test_deb(trial_package, tmp_path):
    package = pack("DEB", "halostream_*.deb", tmp_path)
    depends = run("dpkg-deb", "--field", package, "Depends", cwd=tmp_path).stdout
    assert "libsleef" in depends and "opencl" not in depends
    run("dpkg-deb", "--extract", package, "root", cwd=tmp_path)
    assert_installed(tmp_path / "root/usr", tmp_path)


def test_archive(trial_package, tmp_path):
    package = pack("TGZ", "halostream-*.tar.gz", tmp_path)
    with tarfile.open(package) as archive:
        assert not [member.name for member in archive if member.issym()]
    folder = tmp_path / "somewhere else"
    folder.mkdir()
    run("tar", "--extract", "--strip-components=1", "--file", package, cwd=folder)

    used = set()
    for name in PROGRAMS:
        for library, path in re.findall(r"(?m)^\t(\S+)(?: => (.*) \()?", run("ldd", folder / name, cwd="/").stdout):
            if not SYSTEM_LIBRARIES.match(library):
                assert path == str(folder / library)
                used.add(library)
    assert used == {path.name for path in folder.glob("*.so*")}
    assert (folder / "LICENSE").read_text().startswith("MIT License")
    assert len(list((folder / "licences").iterdir())) >= len(used)
    assert_examples_run(folder, folder / "workunits", tmp_path, "--backend", "opencl", "--cl-cache", "")


@thorough
def test_fresh_clone(tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone, cwd=tmp_path)
    run(clone / "scripts/build", "build", "-DHALOSTREAM_TESTS=OFF", cwd="/", timeout=1800)
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=clone)
    shutil.rmtree(clone)
    assert_installed(tmp_path / "prefix", tmp_path)
