"""A stand-in for a project on BOINC server 1.6.2, with the habits that a real one showed. Debian packages none."""
from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Any

from programs import BUILD, run

CONFIG = """<?xml version="1.0" ?>
<boinc>
    <config>
        <long_name>Tom &amp; Åsa's "grid"</long_name>
        <db_passwd></db_passwd>
        <!-- <one_result_per_user_per_wu>1</one_result_per_user_per_wu> -->
        <one_result_per_user_per_wu>0</one_result_per_user_per_wu>
        <disable_account_creation/>
    </config>
    <tasks/>
    <daemons>
        <daemon>
            <cmd>feeder -d 3 </cmd>
        </daemon>
    </daemons>
</boinc>
"""
PROJECT = """<boinc>
    <platform>
        <name>x86_64-pc-linux-gnu</name>
        <user_friendly_name>Linux running on an AMD x86_64 or Intel EM64T CPU</user_friendly_name>
    </platform>
    <app>
        <name>example_app</name>
        <user_friendly_name>Example Application</user_friendly_name>
    </app>
</boinc>
"""
TRY_LATER = 3


def unpack_archive(folder: Path) -> Path:
    """Packs the build, and unpacks it as an operator would. The environment lets a build with assertions be packed."""
    run("cpack", "-G", "TGZ", "-B", folder, cwd=BUILD, env={**os.environ, "HALOSTREAM_TRIAL_PACKAGE": "1"})
    [package] = folder.glob("halostream-*.tar.gz")
    run("tar", "--extract", "--file", package, cwd=folder)
    return (folder / package.name.removesuffix(".tar.gz")).rename(folder / "the archive")


class Server:
    def __init__(self, folder: Path) -> None:
        """As make_project leaves it."""
        self.folder = folder
        for name in "apps", "bin", "database/work", "download", "templates", "tmp_host", "upload":
            (folder / name).mkdir(parents=True)
        (folder / "config.xml").write_text(CONFIG)
        (folder / "config.xml").chmod(0o640)
        (folder / "project.xml").write_text(PROJECT)
        (folder / "database/apps").write_text("[]")
        for tool in "create_work", "stage_file":
            source = Path(__file__).with_name("boinc_tools.py").read_text()
            (folder / "bin" / tool).write_text(f"#!{sys.executable} -IS\n{source}")
            (folder / "bin" / tool).chmod(0o755)
        self.versions: dict[tuple[str, str, str], Path] = {}  # the newest, by application, platform and class
        self.daemons: list[list[str]] = []

    def deploy(self, archive: Path, version: str = "1.00", status: int = 0) -> subprocess.CompletedProcess[str]:
        return run(archive / "workunits/boinc/deploy", archive, self.folder, version, cwd="/", status=status)

    def open(self) -> None:
        """bin/xadd && bin/update_versions --noconfirm && bin/start"""
        project = ElementTree.parse(self.folder / "project.xml")
        apps, platforms = ([entry.findtext("name") for entry in project.iter(tag)] for tag in ("app", "platform"))
        (self.folder / "database/apps").write_text(json.dumps(apps))
        for folder in sorted(self.folder.glob("apps/*/*/*")):
            platform, plan_class = folder.name.split("__")
            assert folder.parts[-3] in apps, "app not found"
            assert platform in platforms, "platform not found"
            for name in ElementTree.parse(folder / "version.xml").iter("physical_name"):
                source, target = folder / str(name.text), self.folder / "download" / str(name.text)
                assert not target.exists() or target.read_bytes() == source.read_bytes(), "files are immutable"
                shutil.copy(source, target)
            self.versions[folder.parts[-3], platform, plan_class] = folder

        taken: set[str] = set()
        self.daemons = []
        for daemon in ElementTree.parse(self.folder / "config.xml").iter("daemon"):
            words = daemon.findtext("cmd", "").split()
            own = {daemon.findtext("pid_file", f"{words[0]}.pid"), daemon.findtext("output", words[0]) + ".lock"}
            if not own & taken:
                self.daemons.append(words)
            taken |= own

    def offers(self, app: str, platform: str, glibc: int) -> dict[str, float]:
        """The classes that such a host may be sent, each with the share of a CPU that a GPU task would reserve."""
        classes = ElementTree.parse(self.folder / "plan_class_spec.xml").iter("plan_class")
        return {name: float(entry.findtext("avg_ncpus", "0.999")) for entry in classes
                if (app, platform, name := entry.findtext("name", "")) in self.versions
                and int(entry.findtext("min_libc_version", "0")) <= glibc}

    def lets_a_host_be_its_own_quorum(self) -> bool:
        return ElementTree.parse(self.folder / "config.xml").findtext("config/one_result_per_user_per_wu", "0") == "0"

    def work(self) -> dict[str, dict[str, Any]]:
        return {path.name: json.loads(path.read_text()) for path in (self.folder / "database/work").iterdir()}

    def script(self, app: str, option: str, *arguments: object) -> int:
        """Runs a daemon's script, from a folder beside bin/, through the shell."""
        [name] = [words[words.index(option) + 1] for words in self.daemons if app in words and option in words]
        command = shlex.join([f"../bin/{name}", *map(str, arguments)])
        return subprocess.run(command, shell=True, cwd=self.folder / "tmp_host").returncode

    def compute(self, name: str, copy: int) -> Path:
        """A host runs the workunit with the files that the server hands out, and uploads the result."""
        work = self.work()[name]
        [version] = [folder for (app, _, plan_class), folder in self.versions.items()
                     if app == work["appname"] and plan_class.startswith("mt")]
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as slot:
            for file in ElementTree.parse(version / "version.xml").iter("file"):
                shutil.copy(self.folder / "download" / file.findtext("physical_name", ""),
                            Path(slot, file.findtext("logical_name", "main")))
            for staged, logical in zip(work["files"], work["logical"]):
                shutil.copy(self.folder / "download" / staged, Path(slot, logical))
            run("./main", *shlex.split(work["command_line"]), "--nthreads", copy + 1, cwd=slot)
            output = ElementTree.parse(self.folder / work["result_template"]).findtext(".//open_name", "")
            upload = self.folder / "upload" / f"{name}_{copy}_r{1804289383 + copy}_0"
            shutil.copy(Path(slot, output), upload)
        return upload

    def finish(self, name: str) -> None:
        """Takes a workunit through its hosts, the validator, the assimilator and the file deleter."""
        work = self.work()[name]
        app, uploads = work["appname"], [self.compute(name, copy) for copy in range(work["min_quorum"])]
        assert [self.script(app, "--init_script", upload) for upload in uploads] == [0] * len(uploads)
        assert not any(self.script(app, "--compare_script", uploads[0], upload) for upload in uploads[1:])
        assert self.script(app, "--script", work["id"], uploads[0]) == 0
        for path in uploads + [self.folder / "download" / file
                               for file, kept in zip(work["files"], work["no_delete"]) if not kept]:
            path.unlink()

    def give_up(self, name: str, mask: int) -> None:
        work = self.work()[name]
        assert self.script(work["appname"], "--script", "--error", mask, name, work["id"], work["batch"]) == 0
