"""A real Prometheus on loopback, which scrapes what a function gives."""

import subprocess
from contextlib import ExitStack, suppress
from urllib.request import ProxyHandler, build_opener

import yaml

from argosy.sandbox import programs
from argosy.sandbox.ports import LOOPBACK, Ports
from tests.support.eventually import eventually
from tests.support.web import WebServer


def sample(name, value, **labels):
    def escaped(text):
        return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")

    pairs = ",".join(f'{key}="{escaped(text)}"' for key, text in labels.items())
    return f"{name}{{{pairs}}} {value}\n"


class Prometheus(ExitStack):
    """It can be stopped, and started again at the same `url`. `samples` gives lines made by `sample`."""

    def __init__(self, folder, samples):
        super().__init__()
        self._folder, self._process, ports = folder, None, Ports()
        self.callback(ports.close)
        self.address = f"{LOOPBACK}:{ports.take()}"
        self.url = f"http://{self.address}"
        exporter = self.enter_context(WebServer(lambda _: (200, "".join(samples()))))
        job = {
            "job_name": "test",
            "scrape_interval": "1s",
            "static_configs": [{"targets": [exporter.address]}],
        }
        (folder / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))
        self.callback(self.stop)

    def start(self):
        if self._process is None:
            program = programs.install("prometheus==2.34.0") / "prometheus"
            with (self._folder / "prometheus.log").open("a") as log:
                command = [program, f"--web.listen-address={self.address}"]
                self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        eventually(self._is_ready, explain=(self._folder / "prometheus.log").read_text)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def _is_ready(self):
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self.url}/-/ready", timeout=10):
            return True
        return False
