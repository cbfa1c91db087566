"""A mock project server, and Debian's BOINC client attached to it. Both run only where loopback is the one network."""
import hashlib
import platform
import re
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from programs import BUILD, WORKUNITS

URL = "http://127.0.0.1:8080/"
OPERATOR_FILES = WORKUNITS / "boinc"
PLATFORM = {"x86_64": "x86_64-pc-linux-gnu", "aarch64": "aarch64-unknown-linux-gnu"}[platform.machine()]

CLIENT_FILES = {
    "gui_rpc_auth.cfg": "pw",
    "account_127.0.0.1_8080.xml": f"<account>\n<master_url>{URL}</master_url>\n<authenticator>test</authenticator>\n"
                                  "</account>\n",
    "cc_config.xml": """<cc_config>
  <options>
    <no_info_fetch>1</no_info_fetch>
    <dont_contact_ref_site>1</dont_contact_ref_site>
    <skip_cpu_benchmarks>1</skip_cpu_benchmarks>
    <report_results_immediately>1</report_results_immediately>
    <no_alt_platform>1</no_alt_platform>
    <no_priority_change>1</no_priority_change>
    <max_file_xfers_per_project>8</max_file_xfers_per_project>
    <ncpus>8</ncpus>
    <coproc><type>pocl</type><count>1</count><device_nums>0</device_nums></coproc>
  </options>
</cc_config>
""",
    "global_prefs_override.xml": """<global_preferences>
  <run_if_user_active>1</run_if_user_active>
  <run_gpu_if_user_active>1</run_gpu_if_user_active>
  <run_on_batteries>1</run_on_batteries>
  <suspend_cpu_usage>0</suspend_cpu_usage>
  <leave_apps_in_memory>1</leave_apps_in_memory>
  <disk_interval>1</disk_interval>
  <disk_min_free_gb>0</disk_min_free_gb>
  <disk_max_used_pct>100</disk_max_used_pct>
</global_preferences>
""",
}


def elements(name, text):
    """Requests are read as text, since a task's stderr can make them invalid XML."""
    return [inner.strip() for inner in re.findall(rf"<{name}>(.*?)</{name}>", text, re.S)]


class Project(ThreadingHTTPServer):
    """Hands out its work once, and keeps what comes back."""

    def __init__(self):
        super().__init__(("127.0.0.1", 8080), Handler)
        self.work, self.downloads, self.uploads, self.reports = "", {}, {}, {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, name, task, *flags, plan_class="mt"):
        """The files' logical names come from the templates that an operator uses."""
        templates = OPERATOR_FILES / "templates"
        references = ""
        for logical in elements("open_name", (templates / f"{task.program.name}_in").read_text()):
            data = self.downloads[f"{name}_{logical}"] = task.files[logical].encode()
            references += (f"<file_ref><file_name>{name}_{logical}</file_name>"
                           f"<open_name>{logical}</open_name></file_ref>\n")
            self.work += f"""<file_info>
<name>{name}_{logical}</name>
<url>{URL}dl/{name}_{logical}</url>
<md5_cksum>{hashlib.md5(data).hexdigest()}</md5_cksum>
<nbytes>{len(data)}</nbytes>
</file_info>
"""
        output, = elements("open_name", (templates / "halostream_out").read_text())
        self.work += f"""<file_info>
<name>{name}_out</name>
<max_nbytes>1000000</max_nbytes>
<upload_url>{URL}upload</upload_url>
</file_info>
<workunit>
<name>{name}_wu</name>
<app_name>{task.program.name}</app_name>
<version_num>100</version_num>
<rsc_fpops_est>1e9</rsc_fpops_est>
<rsc_fpops_bound>1e15</rsc_fpops_bound>
<rsc_memory_bound>1e8</rsc_memory_bound>
<rsc_disk_bound>1e8</rsc_disk_bound>
<command_line>{" ".join(task.arguments("--result", output, *flags))}</command_line>
{references}</workunit>
<result>
<name>{name}</name>
<wu_name>{name}_wu</wu_name>
<report_deadline>{int(time.time()) + 86400}</report_deadline>
<platform>{PLATFORM}</platform>
<version_num>100</version_num>
<plan_class>{plan_class}</plan_class>
<file_ref><file_name>{name}_out</file_name><open_name>{output}</open_name></file_ref>
</result>
"""


class Handler(BaseHTTPRequestHandler):
    def answer(self, body):
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.answer(self.server.downloads.get(self.path.removeprefix("/dl/"), f"<scheduler>{URL}cgi</scheduler>\n"))

    def do_POST(self):
        project = self.server
        request = self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace")
        if self.path == "/upload":
            if "<data>\n" in request:
                project.uploads[elements("name", request)[0]] = request.split("<data>\n", 1)[1]
            self.answer("<data_server_reply>\n<status>0</status>\n<file_size>0</file_size>\n</data_server_reply>\n")
            return
        reply, project.work = project.work, ""
        for result in elements("result", request):
            name = elements("name", result)[0]
            project.reports[name] = {"exit_status": int(elements("exit_status", result)[0]),
                                     "stderr": "".join(elements("stderr_out", result))}
            reply += f"<result_ack><name>{name}</name></result_ack>\n"
        self.answer(f"<scheduler_reply>\n<project_name>test</project_name>\n{reply}</scheduler_reply>\n")

    def log_message(self, *_):
        pass


class Client:
    def __init__(self, programs, folder):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "the client may run only in a private network"
        self.programs, self.folder, self.process = programs, folder, None
        self.project = folder / "projects" / "127.0.0.1_8080"
        self.project.mkdir(parents=True)
        for name, text in CLIENT_FILES.items():
            (folder / name).write_text(text)
        for program in (BUILD / "bin").glob("milkyway_*"):
            shutil.copy(program, self.project)

    def start(self, cpu_flags):
        # PoCL stands in for the GPU. The client would refuse a plan class with "opencl" in it for such a device.
        app_info = (OPERATOR_FILES / "app_info.xml").read_text().replace("opencl_nvidia", "pocl")
        app_info = app_info.replace("NVIDIA", "pocl").replace("mt</plan_class>",
                                                              f"mt</plan_class>\n<cmdline>{cpu_flags}</cmdline>")
        (self.project / "app_info.xml").write_text(app_info)
        with open(self.folder / "client.log", "a") as log:
            self.process = subprocess.Popen(
                [self.programs / "boinc", "--dir", self.folder, "--no_info_fetch", "--allow_multiple_clients",
                 "--sched_retry_delay_min", "1", "--sched_retry_delay_max", "2"], stdout=log, stderr=log)

    def command(self, *words):
        return subprocess.run([self.programs / "boinccmd", "--host", "127.0.0.1", "--passwd", "pw", *words],
                              cwd=self.folder, capture_output=True, text=True, timeout=60).stdout

    def task(self, name):
        """What the client shows of a task, as {label: text}."""
        for block in re.split(r"\d+\) -+\n", self.command("--get_tasks")):
            shown = dict(re.findall(r"^ *([^:\n]+): (.*)", block, re.M))
            if shown.get("name") == name:
                return shown
        return {}

    def order(self, name, action):
        self.command("--task", URL, name, action)

    def quit(self):
        self.command("--quit")
        self.process.wait(timeout=120)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(timeout=120)
