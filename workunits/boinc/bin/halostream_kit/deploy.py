"""Takes a project from make_project to update_versions. Everything is planned and checked before anything changes."""
from __future__ import annotations

import hashlib
import os
import re
import subprocess
from pathlib import Path
from typing import Iterable

from . import files, settings
from .archive import PROGRAMS, Archive, glibc_needed
from .command import Parser, Refusal, warn
from .xmltext import Document

KIT = Path(__file__).absolute().parents[2]
# Separation gets no GPU class, since a set takes a CPU under a second.
CLASSES = {"milkyway_nbody": ("mt", "opencl_nvidia", "opencl_ati", "opencl_intel_gpu"), "milkyway_separation": ("mt",)}
# The SHA-256 of templates that earlier releases installed. Any other that differs from ours is the operator's work.
SUPERSEDED = {"87daf1c6425826e70c5c95a9abc2d75fbc5eadfa237e8d934ee8d86e640b2b56",
              "18e88961cb5a9ce61a70550a5418dd028456cc47f72ba72da33a2555b2be73d4"}


def number_of(version: str) -> int:
    """As the server counts: 1.02 is 102."""
    return round(float(version) * 100) if re.fullmatch(r"\d+(\.\d+)?", version) else 0


class Plan:
    """The files to write, and what to tell the operator about them."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.writes: dict[Path, tuple[bytes, bool]] = {}
        self.report: list[str] = []

    def write(self, path: Path, data: bytes, executable: bool = False) -> bool:
        """Says whether that is a change."""
        if path.is_file() and path.read_bytes() == data and (not executable or os.access(path, os.X_OK)):
            return False
        self.writes[path] = data, executable
        return True

    def tell(self, path: Path, change: str) -> None:
        self.report.append(f"{path.relative_to(self.project)}: {change}")

    def edit(self, document: Document, *steps: Iterable[str]) -> None:
        for step in steps:
            for change in step:
                self.tell(document.path, change)
        self.write(document.path, document.data)

    def carry_out(self) -> None:
        for path, (data, executable) in self.writes.items():
            files.replace(path, data, executable)


class Deployment:
    def __init__(self, archive: Archive, project: Path, version: str) -> None:
        self.archive, self.project, self.version = archive, project, version
        self.plan = Plan(project)
        versions = sorted(project.glob("apps/*/*/*__*"))
        self.ours = [folder for folder in versions if folder.parts[-3] in PROGRAMS]
        self.others_classes = {folder.name.split("__", 1)[1] for folder in versions if folder not in self.ours}

    def folder_name(self, name: str) -> str:
        return f"{self.archive.platform.name}__{name}"

    def class_name(self, pattern: str) -> str:
        """Another application's class is left to it: our glibc would shut out its other hosts."""
        name, deployed = pattern + self.archive.platform.suffix, {folder.name for folder in self.ours}
        apart = f"{name}_halostream"
        taken = name in self.others_classes and self.folder_name(name) not in deployed
        return apart if taken or self.folder_name(apart) in deployed else name

    def newer(self, folders: Iterable[Path]) -> list[Path]:
        """Those of a later version than this one, the latest last."""
        later = [folder for folder in folders if number_of(folder.parent.name) > number_of(self.version)]
        return sorted(later, key=lambda folder: number_of(folder.parent.name))

    def add_version(self, program: str, name: str) -> None:
        """BOINC never lets a file's contents change under one name, so every name carries the version."""
        folder = self.project / "apps" / program / self.version / self.folder_name(name)
        edition = self.version + self.archive.platform.suffix
        changed = False
        for source in (program, *self.archive.libraries):
            path, data = folder / f"{source}_{edition}", self.archive.files[source]
            if path.exists() and path.read_bytes() != data:
                raise Refusal(f"{path} is from another build: give this one a new version number")
            changed |= self.plan.write(path, data, executable=source == program)
        if not (folder / "version.xml").exists():
            pattern = (KIT / "version.xml").read_text().replace("@PROGRAM@", f"{program}_{edition}")
            text = re.sub(r".*@LIBRARY@.*\n", lambda line: "".join(
                line[0].replace("@LIBRARY@", library) for library in self.archive.libraries), pattern)
            changed |= self.plan.write(folder / "version.xml", text.replace("@VERSION@", edition).encode())
        if changed:
            self.plan.tell(folder, "added")

    def add_plan_classes(self) -> None:
        classes = Document(self.project / "plan_class_spec.xml", "plan_classes")
        ours = Document(KIT / "plan_class_spec.xml", "plan_classes")
        if self.others_classes and not classes.path.exists():
            raise Refusal(f"{classes.path} would replace the server's built-in classes, which other applications "
                          f"use: first define {', '.join(sorted(self.others_classes))} in that file")
        for pattern in dict.fromkeys(pattern for patterns in CLASSES.values() for pattern in patterns):
            name, glibc = self.class_name(pattern), self.archive.glibc
            if later := self.newer(folder for folder in self.ours if folder.name == self.folder_name(name)):
                glibc = glibc_needed(path.read_bytes() for path in later[-1].iterdir())  # that is what hosts get
            if name in self.others_classes:
                warn(f"another application shares the class {name}, and so its min_libc_version")
            self.plan.edit(classes, settings.add_plan_class(classes, ours, pattern, name, glibc))

    def add_templates(self) -> None:
        for source in sorted((KIT / "templates").iterdir()):
            path, data = self.project / "templates" / source.name, source.read_bytes()
            if not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() in SUPERSEDED:
                self.plan.write(path, data)
                self.plan.tell(path, "installed")
            elif path.read_bytes() != data:
                warn(f"{path} has been edited, and is kept")
                if source.name.endswith("_in"):
                    template = Document(path, "input_template")
                    self.plan.edit(template, settings.keep_inputs(template))

    def runs_here(self) -> bool:
        try:
            return subprocess.run([self.archive.folder / PROGRAMS[0], "--version"], capture_output=True).returncode == 0
        except OSError:
            return False

    def add_tools(self) -> None:
        folder = self.project / "bin"
        scripts = [*KIT.glob("bin/halostream_*"), *KIT.glob("bin/halostream_kit/*")]
        if any([self.plan.write(folder / path.relative_to(KIT / "bin"), path.read_bytes(), path.suffix != ".py")
                for path in scripts if path.is_file()]):
            self.plan.tell(folder, "installed the halostream_* scripts")

        own = folder / "halostream"
        superseded = self.newer(path for path in self.ours if path.name.startswith(self.folder_name("")))
        if self.runs_here() and not (superseded and own.exists()):
            if any([self.plan.write(own / name, data, name in PROGRAMS) for name, data in self.archive.files.items()]):
                self.plan.tell(own, "installed the programs that estimate and validate work")
        elif not own.exists():
            warn("this archive does not run on this machine: to submit and validate work, also deploy one that does")

    def prepare(self) -> Plan:
        for program, patterns in CLASSES.items():
            for pattern in patterns:
                self.add_version(program, self.class_name(pattern))
        self.add_templates()
        self.add_tools()
        self.add_plan_classes()
        project, config = (Document(self.project / name, "boinc") for name in ("project.xml", "config.xml"))
        ours = Document(KIT / "project.xml", "boinc")
        self.plan.edit(project, settings.add_applications(project, ours, self.archive.platform))
        self.plan.edit(config, settings.require_two_volunteers(config), settings.add_daemons(config))
        return self.plan


def main(words: list[str]) -> int:
    parser = Parser("deploy ARCHIVE_FOLDER PROJECT_FOLDER VERSION",
                    "Lays out an unpacked Halostream archive in a BOINC project, and says what that changed.")
    parser.add_argument("archive", type=Path, metavar="ARCHIVE_FOLDER")
    parser.add_argument("project", type=Path, metavar="PROJECT_FOLDER", help="as make_project made it")
    parser.add_argument("version", metavar="VERSION", help="like 1.00, and new for each build")
    given = parser.parse_args(words)
    if not re.fullmatch(r"[0-9]+\.[0-9][0-9]", given.version):
        parser.error(f"found the version '{given.version}', expected one like 1.00")
    archive, project = Archive(given.archive.absolute()), given.project.absolute()
    if not (project / "config.xml").is_file():
        raise Refusal(f"{project} has no config.xml: give the folder that make_project made")

    with files.locked(project):
        plan = Deployment(archive, project, given.version).prepare()
        plan.carry_out()
    print(f"Version {given.version} is for {archive.platform.name}, with glibc 2.{archive.glibc - 200} or later.")
    print("\n".join(plan.report) or "Nothing needed changing.")
    print(f"Next, in {project}: sign the new files in apps/, then bin/xadd && bin/update_versions && bin/start")
    return 0
