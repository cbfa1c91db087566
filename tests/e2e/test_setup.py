"""scripts/setup installs only what is missing, and goes on without an optional package that apt lacks."""
import os
import shutil

import pytest
from programs import ROOT, run

# Stand-ins, so that nothing is installed. This apt has no package whose name begins with "gone".
TOOLS = {
    "dpkg-query": "echo 'installed present '; echo 'installed renamed other, old-name (= 1)'; echo 'config-files new '",
    "sudo": 'exec "$@"',
    "apt-get": """
        case "$*" in
        indextargets) printf %s "$LISTS" ;;
        *gone*) exit 100 ;;
        install\\ -y* | update*) echo "$*" >>"$LOG" ;;
        esac""",
}


def set_up(folder, packages, lists, status=0):
    """Returns what the script printed, and what it had apt do as root."""
    (folder / "packages").mkdir()
    (folder / "packages" / "group").write_text(f"# A comment.\n{packages}\n")
    for name, script in TOOLS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    log = folder / "log"
    log.touch()
    env = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "LISTS": lists, "LOG": str(log)}
    done = run(shutil.copy(ROOT / "scripts" / "setup", folder), "group", cwd=folder, env=env, status=status)
    return done.stdout, log.read_text()


@pytest.mark.parametrize("lists", ["", "fetched"])
def test_an_optional_package_is_left_out_only_if_apt_lacks_it(lists, tmp_path):
    printed, log = set_up(tmp_path, "present\nold-name\nnew\ngone # optional\nnicety # optional", lists)
    assert printed.count("no package gone") == 1 and "Installing new nicety\n" in printed
    assert log.endswith(" new nicety\n")


def test_it_needs_no_root_when_only_that_is_missing(tmp_path):
    assert set_up(tmp_path, "present\ngone # optional", "fetched")[1] == ""


def test_a_required_package_that_apt_lacks_stops_it(tmp_path):
    set_up(tmp_path, "gone", "fetched", status=100)
