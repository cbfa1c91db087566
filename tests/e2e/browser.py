"""Headless Chromium, driven over a pair of pipes with its DevTools protocol. It opens local files only."""
import base64
import json
import os
import select
import shutil
import subprocess

# A snap has a /tmp of its own, and cannot see the tests' files.
CHROMIUM = next((path for path in map(shutil.which, ("chromium", "google-chrome"))
                 if path and os.path.basename(os.path.realpath(path)) != "snap"), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
           "--disable-extensions", "--disable-breakpad", "--no-first-run", "--no-pings", "--no-proxy-server",
           "--host-resolver-rules=MAP * ~NOTFOUND"]
NO_DESKTOP = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}


def can_sandbox():
    """Chromium's sandbox needs a user namespace and a user other than root. Containers often allow neither."""
    return os.geteuid() != 0 and subprocess.run(["unshare", "--user", "true"], capture_output=True).returncode == 0


class Browser:
    def __init__(self, profile):
        flags = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
                 "--remote-debugging-pipe", f"--user-data-dir={profile}", *OFFLINE,
                 *([] if can_sandbox() else ["--no-sandbox"])]
        # It takes commands on descriptor 3 and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", CHROMIUM, *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                        env={**os.environ, **NO_DESKTOP})
        self.unread, self.events, self.last_id, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "the browser does not answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path, width=1200, scale=1, theme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=scale,
                  mobile=width < 600)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        self.events.clear()
        self.url = path.resolve().as_uri()
        self.call("Page.navigate", url=self.url)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def complaints(self):
        """Exceptions, console messages, and requests for anything but the page itself."""
        self.evaluate("0")
        noisy = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"
        urls = [e["params"]["request"]["url"] for e in self.events if e["method"] == "Network.requestWillBeSent"]
        return ([event for event in self.events if event["method"] in noisy] +
                [url for url in urls if url != self.url and not url.startswith("data:")])

    def screenshot(self, path):
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        shot = self.call("Page.captureScreenshot", clip={**size, "scale": 1}, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(shot["data"]))
