"""Both programs in a slot, with this test playing the client's part through BOINC's shared mailboxes."""
import mmap
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from machines import mock
from programs import NBODY, run, wait_for
from tasks import BODY, ENDLESS, nbody_task, separation_task, tag_lines

ORDERS, STATUS, MAILBOX_SIZE = 0, 5120, 1024

pytestmark = pytest.mark.skipif("BOINC" not in run(NBODY, "--version", cwd=".").stderr, reason="built without BOINC")


class Slot:
    def __init__(self, folder, task, **data):
        self.task, self.process = task, None
        self.project = task.place(folder / "project")
        self.folder = folder / "slot"
        self.folder.mkdir()
        for name in [*task.files, "result.json", "bodies.out"]:
            (self.folder / name).write_text(f"<soft_link>../project/{name}</soft_link>\n")
        data = {"shm_key": -1, "client_pid": os.getpid(), "ncpus": 1, "checkpoint_period": 1000,
                "project_dir": self.project, "gpu_device_num": -1, "gpu_opencl_dev_index": -1, **data}
        elements = "".join(f"<{name}>{value}</{name}>\n" for name, value in data.items())
        (self.folder / "init_data.xml").write_text(f"<app_init_data>\n{elements}</app_init_data>\n")

    def start(self, *flags, order=None, env=None):
        with open(self.folder / "boinc_mmap_file", "w+b") as file:
            file.truncate(8 * MAILBOX_SIZE)
            self.mailboxes = mmap.mmap(file.fileno(), 0)
        if order:
            self.send(order)
        self.process = subprocess.Popen([self.task.program, *self.task.arguments(), *map(str, flags)], cwd=self.folder,
                                        stdout=subprocess.DEVNULL, env=env)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()

    def send(self, order):
        wait_for(lambda: self.mailboxes[ORDERS] == 0)
        text = f"<{order}/>\n\0".encode()
        self.mailboxes[ORDERS + 1:ORDERS + 1 + len(text)] = text
        self.mailboxes[ORDERS] = 1

    def next_status(self):
        self.mailboxes[STATUS] = 0
        wait_for(lambda: self.mailboxes[STATUS])
        return self.read_status()

    def read_status(self):
        text = self.mailboxes[STATUS + 1:STATUS + MAILBOX_SIZE].split(b"\0")[0].decode()
        self.status = {name: float(value) for name, value in re.findall(r"<(\w+)>([^<]*)<", text)}
        return self.status

    def wait_until_idle(self):
        def cpu_ticks():
            with open(f"/proc/{self.process.pid}/stat") as file:
                fields = file.read().rsplit(")")[-1].split()
            return fields[0], int(fields[11]) + int(fields[12])

        def idle():
            before = cpu_ticks()
            time.sleep(0.4)
            return before[0] == "S" and cpu_ticks() == before
        wait_for(lambda: self.mailboxes[ORDERS] == 0 and idle())

    def wait(self):
        return self.process.wait(timeout=120)

    def has(self, name):
        return (self.folder / name).exists()

    @property
    def stderr(self):
        return (self.folder / "stderr.txt").read_bytes().decode("ascii")


def side_by_side(test, tmp_path, tasks):
    """Most of these tests' time is BOINC's library sleeping."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda task: test(tmp_path / task.kind, task), tasks))


def test_a_task_reports_once_even_if_it_is_killed_as_it_finishes(tmp_path):
    def test(folder, task):
        alone = task.run(task.place(folder / "alone"), "--result", "result.json")
        assert sorted(os.listdir(folder / "alone")) == sorted([*task.files, "result.json"])
        assert "search_application" not in alone.stderr

        with Slot(folder, task, ncpus=2.5) as slot:
            slot.start("--result", "result.json")
            wait_for(lambda: slot.has("stderr.txt") and "boinc_finish" in slot.stderr)
            slot.process.kill()
            slot.wait()
            assert slot.start("--result", "result.json").wait() == 0 and slot.has("boinc_finish_called")
        assert tag_lines(slot.stderr) == tag_lines(alone.stderr)
        assert slot.stderr.count("<search_application>") == 1 and "2 threads" in slot.stderr
        assert "at 100.0%" in slot.stderr
        run(task.program, "--compare", "alone/result.json", "project/result.json", cwd=folder)
    side_by_side(test, tmp_path, [nbody_task(), separation_task()])


def test_progress_checkpoints_suspension_and_quitting(tmp_path):
    def test(folder, task):
        with Slot(folder, task, checkpoint_period=1).start("--checkpoint-interval", -1, "--backend", "scalar") as slot:
            wait_for(lambda: slot.next_status().get("checkpoint_cpu_time") and slot.has(task.checkpoint))
            wait_for(lambda: slot.next_status().get("fraction_done"))
            fraction = slot.status["fraction_done"]
            slot.send("suspend")
            slot.wait_until_idle()
            slot.send("resume")
            wait_for(lambda: 0 < fraction < slot.next_status()["fraction_done"] < 1)
            slot.send("suspend")
            slot.wait_until_idle()
            slot.send("quit")
            assert slot.wait() == 0 and not slot.has("boinc_finish_called")
        assert "Stopped with the checkpoint" in slot.stderr and not tag_lines(slot.stderr)
    side_by_side(test, tmp_path, ENDLESS.values())


@pytest.mark.parametrize("order, status", [("quit", 0), ("abort", 194)])
def test_orders_are_obeyed_during_the_set_up(tmp_path, order, status):
    def test(folder, task):
        name, script = next(iter(task.files.items()))
        task = replace(task, files={**task.files, name: "while true do end\n" + script})
        with Slot(folder, task).start("--lua-budget", 1e6, order="suspend") as slot:
            slot.wait_until_idle()
            slot.send(order)
            assert slot.wait() == status and not slot.has("boinc_finish_called")
        assert "error" not in slot.stderr
    side_by_side(test, tmp_path, ENDLESS.values())


@pytest.mark.parametrize("suspended", [False, True])
def test_the_client_hears_of_the_checkpoint_that_a_quit_writes(tmp_path, suspended):
    """An older status lies unread, as it does while a client is busy."""
    def test(folder, task):
        with Slot(folder, task, wu_cpu_time=500).start("--backend", "scalar") as slot:
            wait_for(lambda: slot.next_status().get("fraction_done"))
            before = slot.status
            if suspended:
                slot.send("suspend")
                slot.wait_until_idle()
            slot.send("quit")
            assert slot.wait() == 0 and slot.mailboxes[STATUS]
        last = slot.read_status()
        assert last["checkpoint_cpu_time"] >= before["current_cpu_time"] > before["checkpoint_cpu_time"] == 500
        assert last["fraction_done"] >= before["fraction_done"]
    side_by_side(test, tmp_path, ENDLESS.values())


def gpu_slot(folder, task, vendor, index, number):
    return Slot(folder, task, gpu_type=vendor, gpu_usage=1, gpu_opencl_dev_index=index, gpu_device_num=number)


@pytest.mark.parametrize("order, status", [("quit", 0), ("abort", 194)])
def test_orders_are_obeyed_while_kernels_are_built(tmp_path, order, status):
    def test(name, build, task, *flags):
        with gpu_slot(tmp_path / name, task, "ATI", 0, 0) as slot:
            slot.start("--cl-cache=", *flags, env=mock(f"stall:{build}", "AMD"))
            wait_for(lambda: slot.has("stderr.txt") and "this build never ends" in slot.stderr)
            slot.send(order)
            assert slot.process.wait(timeout=60) == status  # the client's own limit
        assert not slot.has("boinc_finish_called") and not slot.has("boinc_temporary_exit")

    cases = [("first check", "GROUP_SIZE", separation_task()), ("engine", "WITH_OMEGA", nbody_task()),
             ("search", "WITH_OMEGA", nbody_task(), "--ensemble", 4, "--nthreads", 2)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda case: test(*case), cases))


def test_a_task_opens_the_assigned_card_or_none(tmp_path):
    """Each case has the machine, its fault, the assignment, the GPUs that are opened, and whether the last is used."""
    cases = [
        ("Intel;Intel", "", ("intel_gpu", 0, 1), ["1.0"], True),
        ("AMD+speed=90000/2;AMD+speed=100/64", "", ("ATI", 0, 1), ["1.0"], True),
        ("AMD", "", ("ATI", 0, 1), [], False),
        ("NVIDIA", "", ("NVIDIA", 1, 0), [], False),
        ("Intel;Intel+sound", "context", ("intel_gpu", 0, 0), ["0.0"], False),
        # Two drivers
        ("AMD+amd-bus=3,AMD+amd-bus=7;AMD+bus=7+sound,AMD+bus=3+sound", "context", ("ATI", 0, 0), ["0.0", "1.1"], True),
        ("NVIDIA+nv-bus=5;NVIDIA+bus=5+sound", "build:barrier", ("NVIDIA", 0, 0), ["0.0", "1.0"], True),
        ("AMD+driver=Clover;AMD+driver=ROCm+bus=3+sound", "contraction", ("ATI", 0, 0), ["0.0", "1.0"], True),
        ("AMD+driver=Mesa+bus=9;AMD+driver=ROCm+bus=3+sound", "context", ("ATI", 0, 0), ["0.0"], False),
    ]

    def test(number, devices, fault, assignment, opened, used):
        with gpu_slot(tmp_path / str(number), separation_task(1), *assignment) as slot:
            assert slot.start("--cl-cache=", env=mock(f"trace {fault}", devices)).wait() == 0
        assert re.findall(r"opening Mock GPU (.*)", slot.stderr) == opened, devices
        assert re.findall(r"Back end: opencl \(Mock GPU (.*)\)", slot.stderr) == (opened[-1:] if used else []), devices
        assert slot.has("boinc_finish_called") == used != slot.has("boinc_temporary_exit"), devices

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda numbered: test(numbered[0], *numbered[1]), enumerate(cases)))


def test_a_task_outlives_its_client_only_to_checkpoint(tmp_path):
    client = subprocess.Popen(["true"])
    client.wait()
    with Slot(tmp_path, ENDLESS["nbody"], client_pid=client.pid).start() as slot:
        wait_for(lambda: slot.has("stderr.txt") and "Back end" in slot.stderr)
        slot.send("suspend")
        assert slot.wait() == 0 and not slot.has("boinc_finish_called") and slot.has(slot.task.checkpoint)


def test_a_missing_gpu_gets_three_more_tries_and_then_the_cpu_takes_over(tmp_path):
    def test(folder, task):
        alone = task.run(task.place(folder / "alone"))
        with Slot(folder, task, gpu_type="Nobody", gpu_usage=1, gpu_device_num=0, gpu_opencl_dev_index=0) as slot:
            for _ in range(3):
                assert slot.start().wait() == 0 and not slot.has("boinc_finish_called")
                seconds, reason = (slot.folder / "boinc_temporary_exit").read_text().splitlines()[:2]
                assert int(seconds) > 0 and "GPU" in reason
                (slot.folder / "boinc_temporary_exit").unlink()
            assert slot.start().wait() == 0 and slot.has("boinc_finish_called")
        assert "the CPU carries on" in slot.stderr and tag_lines(slot.stderr) == tag_lines(alone.stderr)
    side_by_side(test, tmp_path, [nbody_task(), separation_task()])


def test_a_workunit_reads_logical_names_and_is_never_trusted(tmp_path):
    task = nbody_task().with_body_file("extra.txt", BODY).edited("local time", "assert(not io) local time")
    with Slot(tmp_path, task).start("-a", "-o", "bodies.out") as slot:
        assert slot.wait() == 0 and "ignored under a BOINC client" in slot.stderr
    lines = (slot.project / "bodies.out").read_text().splitlines()
    assert (lines[0], lines[-2].split()[1], lines[-1]) == ("<bodies>", "777,", "</bodies>")


def test_a_workunit_reaches_neither_the_password_nor_past_the_project(tmp_path):
    """An input that the client copies into the slot may look like one of its links."""
    def test(name, task):
        (tmp_path / name).mkdir()
        private = tmp_path / name / "private.txt"
        private.write_text(BODY)
        with Slot(tmp_path / name, task, authenticator="secret") as slot:
            if name != "init_data.xml":
                (slot.folder / name).write_text(f"<soft_link>{private}</soft_link>\n")
            assert slot.start().wait() != 0
        assert "not the logical name" in slot.stderr and "secret" not in slot.stderr and private.read_text() == BODY

    tasks = {name: nbody_task().with_body_file(name) for name in ("init_data.xml", "link.txt")}
    with ThreadPoolExecutor() as pool:
        list(pool.map(test, tasks, tasks.values()))


def test_initial_output_is_ignored(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text(BODY)
    link = f"<soft_link>{private}</soft_link>\n"
    with Slot(tmp_path, nbody_task().edited("LMC = true", "InitialOutput = true, LMC = true")) as slot:
        (slot.folder / "initial.out").write_text(link)
        assert slot.start().wait() == 0
        assert (slot.folder / "initial.out").read_text() == link and private.read_text() == BODY


def test_a_failure_is_reported_with_its_status(tmp_path):
    with Slot(tmp_path, nbody_task(bodies="m\xe4ny")).start() as slot:
        assert slot.wait() == 13 and (slot.folder / "boinc_finish_called").read_text().split()[0] == "13"
    assert "error: " in slot.stderr and not tag_lines(slot.stderr)
