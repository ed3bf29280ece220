"""Writes the kubeconfigs that a sandbox hands out."""

import base64
from dataclasses import dataclass
from pathlib import Path

import yaml


@dataclass(frozen=True)
class Context:
    name: str
    server: str
    ca: bytes
    token: str
    namespace: str = "default"


def render(*contexts: Context) -> str:
    """A kubeconfig that names no file. The first context is the current one."""
    return yaml.safe_dump(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": contexts[0].name,
            "clusters": [{"name": each.name, "cluster": _cluster(each)} for each in contexts],
            "users": [{"name": each.name, "user": {"token": each.token}} for each in contexts],
            "contexts": [{"name": each.name, "context": _context(each)} for each in contexts],
        }
    )


def write(path: Path, *contexts: Context) -> Path:
    path.touch(mode=0o600)
    path.write_text(render(*contexts))
    return path


def _cluster(context: Context) -> dict[str, str]:
    return {"server": context.server, "certificate-authority-data": base64.b64encode(context.ca).decode()}


def _context(context: Context) -> dict[str, str]:
    return {"cluster": context.name, "user": context.name, "namespace": context.namespace}
