"""Stand-ins for a BOINC server's stage_file and create_work. boinc_server.py installs this file under both names."""
import argparse
import json
import os
import shutil
import signal
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

NUMBERS = {"min_quorum": 2, "target_nresults": 2, "max_error_results": 3, "max_success_results": 6,
           "max_total_results": 10, "delay_bound": 7 * 86400, "batch": 0, "priority": 0}


def stage_file(words: list[str]) -> None:
    assert words[0] == "--copy"
    source = Path(words[1])
    target = Path("download", source.name)
    if target.exists() and target.read_bytes() != source.read_bytes():
        sys.exit(f"There is already a file in your project's download directory with that name: {source.name}")
    shutil.copyfile(source, target)


def create_work(words: list[str]) -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in "appname", "wu_name", "wu_template", "result_template", "command_line":
        parser.add_argument(f"--{name}", required=True)
    for name in "fpops_est", "fpops_bound", "memory_bound", "disk_bound":
        parser.add_argument(f"--rsc_{name}", type=float, required=True)
    for name, default in NUMBERS.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("files", nargs="+")
    work = vars(parser.parse_args(words))
    name = work["wu_name"]
    if work["appname"] not in json.loads(Path("database/apps").read_text()):
        sys.exit("app not found")
    if Path("database/work", name).exists() or name == os.environ.get("REFUSE"):
        sys.exit("workunit.insert() failed")
    template = ElementTree.parse(work["wu_template"])
    work["logical"] = [element.text for element in template.iter("open_name")]
    if len(work["logical"]) != len(work["files"]) or not all(Path("download", file).exists() for file in work["files"]):
        sys.exit("process_input_template() failed")
    for flag in "no_delete", "sticky":
        work[flag] = [info.find(flag) is not None for info in template.iter("file_info")]
    work["id"] = 100 + len(os.listdir("database/work"))
    Path("database/work", name).write_text(json.dumps(work))
    if name == os.environ.get("KILL_CALLER_AFTER"):
        os.kill(os.getppid(), signal.SIGKILL)


if __name__ == "__main__":
    {"stage_file": stage_file, "create_work": create_work}[Path(sys.argv[0]).name](sys.argv[1:])
