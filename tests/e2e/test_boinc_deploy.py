"""deploy, from the unpacked archive, readies a project that is fresh from make_project or already in use."""
import difflib
import platform
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from boinc_project import PLATFORM
from boinc_server import CONFIG, PROJECT, Server, unpack_archive
from programs import run

SUFFIX, OTHER_MACHINE, OTHER_PLATFORM = {"x86_64": ("", 183, "aarch64-unknown-linux-gnu"),
                                         "aarch64": ("_arm64", 62, "x86_64-pc-linux-gnu")}[platform.machine()]
APPS = "milkyway_nbody", "milkyway_separation"
MT = f"mt{SUFFIX}"


@pytest.fixture(scope="module")
def archive(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return unpack_archive(tmp_path_factory.mktemp("archive"))


@pytest.fixture
def server(tmp_path: Path) -> Server:
    return Server(tmp_path / "the project")


def contents(server: Server) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in server.folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def edit(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def rebuilt(archive: Path, folder: Path, glibc: int, machine: int = 0) -> Path:
    """A copy that passes for another build: it names that glibc, and perhaps another processor."""
    shutil.copytree(archive, folder)
    for path in *folder.glob("milkyway_*"), *folder.glob("lib*.so*"):
        data = path.read_bytes() + b"\0GLIBC_2.%d\0" % (glibc - 200)
        path.write_bytes(data[:18] + bytes([machine or data[18]]) + data[19:])
    return folder


def test_a_fresh_project_is_made_ready(archive: Path, server: Server) -> None:
    said = server.deploy(archive)
    server.open()
    assert not said.stderr and not server.lets_a_host_be_its_own_quorum()
    for line in ("config.xml: set one_result_per_user_per_wu to 1", "project.xml: added the application milkyway_nbody",
                 "config.xml: added the assimilator of milkyway_separation", f"{PLATFORM}__{MT}: added"):
        assert line in said.stdout
    assert sorted((words[0], words[2]) for words in server.daemons[1:]) == [
        (daemon, app) for daemon in ("script_assimilator", "script_validator") for app in APPS]

    needs = run("readelf", "--version-info", *archive.glob("milkyway_*"), *archive.glob("lib*.so*"), cwd="/").stdout
    glibc = 200 + max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36"))))
    offers = server.offers("milkyway_nbody", PLATFORM, glibc)
    assert offers.pop(MT) and offers == {f"opencl_{maker}{SUFFIX}": 0.1 for maker in ("nvidia", "ati", "intel_gpu")}
    assert list(server.offers("milkyway_separation", PLATFORM, glibc)) == [MT]
    assert not any(server.offers(app, PLATFORM, glibc - 1) for app in APPS)

    assert len(server.versions) == 5
    for folder in server.versions.values():
        version = ElementTree.parse(folder / "version.xml")
        assert {name.text for name in version.iter("physical_name")} | {"version.xml"} == {
            file.name for file in folder.iterdir()}
        assert [name.text for name in version.iter("logical_name")] == sorted(
            path.name for path in archive.glob("lib*.so*"))


def test_the_operators_own_lines_and_modes_stay(archive: Path, server: Server) -> None:
    server.deploy(archive)
    for name, before, lost in (("config.xml", CONFIG, ["<one_result_per_user_per_wu>0</one_result_per_user_per_wu>"]),
                               ("project.xml", PROJECT, [])):
        changes = difflib.ndiff(before.splitlines(), (server.folder / name).read_text().splitlines())
        assert [line[1:].strip() for line in changes if line[0] == "-"] == lost
    assert (server.folder / "config.xml").stat().st_mode & 0o777 == 0o640


def test_a_second_run_changes_nothing_even_at_the_same_time(archive: Path, server: Server) -> None:
    command = [archive / "workunits/boinc/deploy", archive, server.folder, "1.00"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted("Nothing needed changing" in process.communicate()[0] for process in both) == [False, True]
    edit(server.folder / "plan_class_spec.xml", ">16<", ">64<")
    edit(server.folder / "templates/halostream_out", "1000000", "5000000")
    edit(server.folder / "config.xml", "script_validator --app", "script_validator -d 3 --app")
    before = contents(server)
    assert "Nothing needed changing" in server.deploy(archive).stdout and contents(server) == before


def test_a_project_set_up_for_the_first_release_is_mended(archive: Path, server: Server) -> None:
    daemons = "".join(f"<daemon><cmd>script_validator --app {app} --init_script halostream_check --compare_script "
                      f"halostream_compare</cmd></daemon>\n<daemon><cmd>script_assimilator --app {app} --script "
                      "halostream_store</cmd></daemon>\n" for app in APPS)
    edit(server.folder / "config.xml", "</daemons>", f"{daemons}</daemons>")
    kit = archive / "workunits/boinc"
    (server.folder / "plan_class_spec.xml").write_text(
        (kit / "plan_class_spec.xml").read_text().replace("    <avg_ncpus>0.1</avg_ncpus>\n", ""))
    templates = [Path(shutil.copy(kit / f"templates/{app}_in", server.folder / "templates")) for app in APPS]
    for template in templates:
        edit(template, "0</number><no_delete/>", "0</number>")
        edit(template, "<no_delete/>", "<sticky/><no_delete/>")
    edit(templates[1], "<workunit>", "<workunit><!-- mine -->")
    server.open()
    assert len(server.daemons) == 3

    server.deploy(archive)
    server.open()
    assert len(server.daemons) == 5 == (server.folder / "config.xml").read_text().count("<daemon>")
    assert server.offers("milkyway_nbody", PLATFORM, 299)[f"opencl_ati{SUFFIX}"] == 0.1
    assert templates[0].read_text() == (kit / "templates" / templates[0].name).read_text()
    assert "mine" in templates[1].read_text() and templates[1].read_text().count("<no_delete/>") == 2


def test_another_validator_gets_no_rival(archive: Path, server: Server) -> None:
    edit(server.folder / "config.xml", "feeder -d 3", "tao_validator -d 3 --app milkyway_separation")
    assert "milkyway_separation keeps the validator" in server.deploy(archive).stderr
    assert (server.folder / "config.xml").read_text().count("script_validator") == 1


def test_another_applications_class_is_left_to_it(archive: Path, server: Server) -> None:
    (server.folder / f"apps/example_app/1.00/windows_x86_64__{MT}").mkdir(parents=True)
    assert "built-in classes" in server.deploy(archive, status=1).stderr
    theirs = f"<plan_classes>\n<plan_class><name>{MT}</name></plan_class>\n"
    (server.folder / "plan_class_spec.xml").write_text(f"{theirs}</plan_classes>\n")
    server.deploy(archive)
    assert (server.folder / "plan_class_spec.xml").read_text().startswith(theirs)
    assert (server.folder / f"apps/milkyway_separation/1.00/{PLATFORM}__{MT}_halostream").is_dir()
    assert "Nothing needed changing" in server.deploy(archive).stdout


def test_each_platform_and_newest_version_has_its_own_glibc(archive: Path, server: Server, tmp_path: Path) -> None:
    foreign = rebuilt(archive, tmp_path / "foreign", 290, OTHER_MACHINE)
    assert "does not run on this machine" in server.deploy(foreign).stderr
    newer = rebuilt(archive, tmp_path / "newer", 280)
    for folder, version in (archive, "1.00"), (newer, "1.01"), (archive, "1.00"), (foreign, "1.00"):
        server.deploy(folder, version)
    server.open()
    for name, glibc in (PLATFORM, 280), (OTHER_PLATFORM, 290):
        assert len(server.offers("milkyway_nbody", name, glibc)) == 4
        assert not server.offers("milkyway_nbody", name, glibc - 1)
    assert (server.folder / "bin/halostream/milkyway_nbody").read_bytes() == (newer / "milkyway_nbody").read_bytes()


def test_a_refusal_changes_nothing(archive: Path, server: Server, tmp_path: Path) -> None:
    server.deploy(archive)
    other = rebuilt(archive, tmp_path / "other", 280)
    edit(server.folder / "config.xml", "<tasks/>", "<tasks>")
    before = contents(server)
    for words, message in [((other, server.folder, "1.00"), "new version number"),
                           ((other, server.folder, "1.01"), "config.xml: mismatched tag: line"),
                           ((other, server.folder, "1.1"), "like 1.00"), ((other, tmp_path, "1.01"), "no config.xml"),
                           ((tmp_path, server.folder, "1.01"), "no milkyway_nbody"), ((), "usage: deploy")]:
        assert message in run(archive / "workunits/boinc/deploy", *words, cwd="/", status=1).stderr
    assert contents(server) == before
