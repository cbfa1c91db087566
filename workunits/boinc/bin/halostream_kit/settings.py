"""What Halostream needs in a project's XML files. Each function edits a document, and yields what it changed."""
from __future__ import annotations

import re
from typing import Iterator

from .archive import PROGRAMS, Platform
from .command import Refusal, warn
from .xmltext import Document, Element

# Bare script names: server 1.6.2 drops a script's arguments otherwise.
DAEMONS = {
    "validator": "script_validator --app {} --init_script halostream_check --compare_script halostream_compare",
    "assimilator": "script_assimilator --app {} --script halostream_store",
}


def named(document: Document, tag: str, name: str) -> Element | None:
    return next((element for element in document.root.all(tag) if element.value("name") == name), None)


def add_applications(project: Document, ours: Document, platform: Platform) -> Iterator[str]:
    if not named(project, "platform", platform.name):
        project.append(project.root, f"<platform>\n  <name>{platform.name}</name>\n"
                                     f"  <user_friendly_name>{platform.title}</user_friendly_name>\n</platform>")
        yield f"added the platform {platform.name}"
    for application in ours.root.all("app"):
        name = str(application.value("name"))
        if not named(project, "app", name):
            project.append(project.root, ours.source(application))
            yield f"added the application {name}"


def require_two_volunteers(config: Document) -> Iterator[str]:
    """Otherwise one host may get both copies of a workunit, and validate against itself."""
    if not config.root.all("config"):
        raise Refusal(f"{config.path} has no <config>")
    section, tag = config.root.all("config")[0], "one_result_per_user_per_wu"
    if section.value(tag) not in ("", "1"):  # `<tag/>` means yes
        config.set(section, tag, "1")
        yield f"set {tag} to 1, for all of the project's applications"


def daemon_for(config: Document, role: str, program: str) -> Element | None:
    pattern = re.compile(rf"\S*{role}\S*\s(.*\s)?--?app\s+{program}(\s|$)", re.DOTALL)
    daemons = config.root.all("daemons")[0].all("daemon")
    found = [daemon for daemon in daemons if pattern.search(daemon.value("cmd") or "")]
    return min(found, key=is_disabled) if found else None


def is_disabled(daemon: Element) -> bool:
    return daemon.value("disabled") not in (None, "0")


def add_daemon(config: Document, role: str, program: str) -> Iterator[str]:
    command = DAEMONS[role].format(program)
    daemon = daemon_for(config, role, program)
    # These default to the name of the daemon's program, and of two daemons that share them only one would start.
    files = {"pid_file": f"{program}_{role}.pid", "output": f"{program}_{role}.log"}
    if not daemon:
        lines = "".join(f"  <{tag}>{text}</{tag}>\n" for tag, text in {"cmd": command, **files}.items())
        config.append(config.root.all("daemons")[0], f"<daemon>\n{lines}</daemon>")
        yield f"added the {role} of {program}"
    elif command.split()[-1] not in str(daemon.value("cmd")):
        warn(f"{program} keeps the {role} that it has, in place of: {command}")
    else:
        if is_disabled(daemon):
            warn(f"the {role} of {program} is disabled, and stays so")
        if missing := {tag: text for tag, text in files.items() if not daemon.value(tag)}:
            config.append(daemon, "\n".join(f"<{tag}>{text}</{tag}>" for tag, text in missing.items()))
            yield f"gave the {role} of {program} its own {' and '.join(missing)}"
        if "pid_file" in missing:
            warn(f"if the {role} of {program} is running, bin/stop can no longer find it: end it by its process id")


def add_daemons(config: Document) -> Iterator[str]:
    if not config.root.all("daemons"):
        config.append(config.root, "<daemons/>")
    for program in PROGRAMS:
        for role in DAEMONS:
            yield from add_daemon(config, role, program)


def add_plan_class(classes: Document, ours: Document, pattern: str, name: str, glibc: int) -> Iterator[str]:
    """Adds our class `pattern` under that name. Of a class that is there, only the glibc is ours to change."""
    model, existing = named(ours, "plan_class", pattern), named(classes, "plan_class", name)
    assert model
    if not existing:
        classes.append(classes.root, ours.source(model).replace(f">{pattern}<", f">{name}<"))
        yield f"added the class {name}"
    elif (share := model.value("avg_ncpus")) and not existing.value("avg_ncpus"):
        classes.set(existing, "avg_ncpus", share)
        yield f"set avg_ncpus of {name} to {share}"
    plan_class = named(classes, "plan_class", name)
    assert plan_class
    if (old := plan_class.value("min_libc_version")) != str(glibc):
        classes.set(plan_class, "min_libc_version", str(glibc))
        yield f"set min_libc_version of {name} to {glibc}" + (f"; it was {old}" if old else "")


def keep_inputs(template: Document) -> Iterator[str]:
    """Workunits share their inputs, and the server would delete one when the first of them is done."""
    while bare := [entry for entry in template.root.all("file_info") if not entry.all("no_delete")]:
        number = bare[0].value("number")
        template.append(bare[0], "<no_delete/>")
        yield f"added <no_delete/> to input {number}"
