"""Both programs under Debian's real BOINC client, from fetching work to reporting it.

Each test runs this file again as a script, in a network namespace that has loopback and nothing else.
"""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from boinc_project import URL, Client, Project
from programs import BUILD, NBODY, run, wait_for
from tasks import ENDLESS, nbody_task, separation_task, tag_lines

TASK_SECONDS = 12  # of CPU time: long enough to be interrupted twice by a client that acts once a second


def private_network():
    """The command that enters one, or None."""
    for command in (["unshare", "-n", "-i"], ["unshare", "-r", "-n", "-i"]):
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return None


def unpack_client():
    """Installing the package would start a service, so it is only unpacked."""
    folder = BUILD / "boinc-client"
    if not (folder / "usr" / "bin" / "boinc").exists():
        (folder / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        if run("apt-get", "download", "boinc-client", cwd=folder, status=None).returncode != 0:
            own_lists = ["-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"]
            run("apt-get", *own_lists, "update", cwd=folder)
            run("apt-get", *own_lists, "download", "boinc-client", cwd=folder)
        run("dpkg", "-x", max(folder.glob("boinc-client_*.deb")), ".", cwd=folder)
    return folder / "usr" / "bin"


def sized_task(make, size, folder):
    """A task that takes the scalar back end about TASK_SECONDS here."""
    trial = make(size)
    trial.run(trial.place(folder), "--backend", "scalar", "--result", "trial.json")
    timings = json.loads((folder / "trial.json").read_text())["timings"]
    return make(round(size * TASK_SECONDS / timings["cpu_seconds"]))


def interrupt(client, names):
    """Suspends and resumes the tasks, and then restarts the client with another back end."""
    def shown(label):
        return [client.task(name).get(label, "0") for name in names]

    def all_are(state):
        return set(shown("active_task_state")) == {state}

    def progress():
        return [float(fraction) for fraction in shown("fraction done")]

    wait_for(lambda: all_are("EXECUTING") and min(map(float, shown("CPU time at last checkpoint"))) > 0)
    processes = shown("PID")
    for name in names:
        client.order(name, "suspend")
    wait_for(lambda: all_are("SUSPENDED"))
    for name in names:
        client.order(name, "resume")
    wait_for(lambda: all_are("EXECUTING"))
    assert shown("PID") == processes and 0 < min(progress()) <= max(progress()) < 1
    client.quit()
    client.start("--nthreads 2")


def whole_lives(programs, folder):
    interrupted = {
        "nbody": sized_task(lambda steps: nbody_task(400, steps), 60, folder / "nbody"),
        "separation": sized_task(lambda steps: separation_task(4, steps), 200, folder / "separation"),
    }
    tasks = {**interrupted, "device": nbody_task()}
    project = Project()
    for name, task in interrupted.items():
        project.add(name, task)
    project.add("device", tasks["device"], "--cl-cache=", plan_class="pocl")
    project.add("aborted", ENDLESS["nbody"])

    client = Client(programs, folder / "client")
    try:
        client.start("--backend scalar")
        wait_for(lambda: client.task("aborted").get("active_task_state") == "EXECUTING")
        client.order("aborted", "abort")
        interrupt(client, list(interrupted))
        wait_for(lambda: len(project.uploads) == len(tasks), seconds=300)
        client.command("--project", URL, "update")
        wait_for(lambda: len(project.reports) == len(tasks) + 1)
    finally:
        client.stop()
        print((folder / "client" / "client.log").read_text(), json.dumps(project.reports, indent=1))

    assert project.reports["aborted"]["exit_status"] == 203 and not tag_lines(project.reports["aborted"]["stderr"])
    assert "Back end: opencl" in project.reports["device"]["stderr"]
    for name, task in tasks.items():
        report = project.reports[name]
        alone = task.run(task.place(folder / name), "--result", "alone.json")
        assert report["exit_status"] == 0 and tag_lines(report["stderr"]) == tag_lines(alone.stderr)
        assert report["stderr"].count("<search_application>") == 1
        assert name == "device" or re.search("(?s)scalar.*Stopped with.*simd.*Resumed from", report["stderr"])
        (folder / name / "uploaded.json").write_text(project.uploads[f"{name}_out"])
        run(NBODY, "--compare", "alone.json", "uploaded.json", cwd=folder / name)


def time_across_a_quit(programs, folder):
    """The only checkpoint is the one that the quit writes. A client makes a GPU task quit whenever it is suspended."""
    project = Project()
    project.add("long", nbody_task(3000, 10**5), "--backend", "scalar", plan_class="pocl")
    client = Client(programs, folder / "client")
    preferences = client.folder / "global_prefs_override.xml"
    preferences.write_text(preferences.read_text().replace("<disk_interval>1<", "<disk_interval>1000<"))

    def times():
        """The task's CPU time and run time, unless it is not running."""
        shown = client.task("long")
        labels = ("current CPU time", "elapsed task time")
        return [float(shown[label]) for label in labels] if shown.get("active_task_state") == "EXECUTING" else None

    try:
        client.start("")
        wait_for(lambda: min(times() or [0]) > 4)
        before = times()
        client.order("long", "suspend")
        wait_for(lambda: client.task("long")["active_task_state"] == "UNINITIALIZED")
        assert float(client.task("long")["CPU time at last checkpoint"]) >= before[0]
        client.order("long", "resume")
        wait_for(times)
        after = times()
        assert after[0] >= before[0] and after[1] >= before[1]
    finally:
        client.stop()
        print((folder / "client" / "client.log").read_text())


@pytest.mark.parametrize("scenario", ["whole_lives", "time_across_a_quit"])
def test_under_the_real_client(tmp_path, scenario):
    if "BOINC" not in run(NBODY, "--version", cwd=tmp_path).stderr:
        pytest.skip("built without BOINC")
    enter = private_network()
    if not enter:
        pytest.skip("network namespaces are not allowed here, and the BOINC client must not run outside one")
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment["PATH"] += ":/usr/sbin:/sbin"
    subprocess.run([*enter, sys.executable, "-B", __file__, scenario, unpack_client(), tmp_path], env=environment,
                   check=True)


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
