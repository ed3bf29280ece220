"""Debian's docker-registry on loopback, with TLS and a password, and charts that Helm puts into it."""

import contextlib
import ipaddress
import json
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import bcrypt
from cryptography import x509

from argosy.sandbox import programs
from tests.support.certificates import key_pair
from tests.support.debian import debian_program
from tests.support.eventually import eventually

USER, PASSWORD = "deploy", "registry-password"


class Registry(NamedTuple):
    port: int
    folder: Path

    @property
    def certificate(self):
        return (self.folder / "tls.crt").read_text()

    def push(self, archive, path):
        options = ["--username", USER, "--password", PASSWORD, "--ca-file", self.folder / "tls.crt"]
        helm(self.folder, "push", archive, f"oci://localhost:{self.port}/{path}", *options)


@contextlib.contextmanager
def running_registry(folder):
    names = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
    for name, pem in key_pair("registry", names).items():
        (folder / name).write_bytes(pem)
    (folder / "htpasswd").write_text(f"{USER}:{bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()}")
    tls = {"certificate": f"{folder}/tls.crt", "key": f"{folder}/tls.key"}
    settings = {
        "version": "0.1",
        "storage": {"inmemory": {}},
        "auth": {"htpasswd": {"realm": "registry", "path": f"{folder}/htpasswd"}},
        "http": {"addr": "127.0.0.1:0", "tls": tls},
    }
    (folder / "registry.json").write_text(json.dumps(settings))
    command = [debian_program("docker-registry", "docker-registry"), "serve", folder / "registry.json"]
    log = folder / "registry.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            listening = eventually(
                lambda: re.search(r"listening on [\d.]+:(\d+)", log.read_text()), explain=log.read_text
            )
            yield Registry(int(listening[1]), folder)
        finally:
            process.kill()


def packaged_chart(folder):
    """The archive of the chart `greeting` 1.0.0: a ConfigMap with the release's name and the value `text`."""
    chart = folder / "greeting"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: greeting, version: 1.0.0}")
    (chart / "templates" / "greeting.yaml").write_text(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n"
        "data:\n  text: {{ .Values.text | quote }}\n"
    )
    helm(folder, "package", chart, "--destination", folder)
    return folder / "greeting-1.0.0.tgz"


def helm(home, *arguments):
    variables = {"PATH": os.environ["PATH"], "HOME": str(home)}
    done = subprocess.run(
        [programs.program("helm"), *arguments], env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
