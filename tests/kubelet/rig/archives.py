"""Assembles container images from files of this machine, in the format of `docker save`."""

import hashlib
import io
import json
import platform
import re
import tarfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tests.support.cluster import run_program

_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
LIBRARIES = "/usr/lib/image"
_ENV = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LD_LIBRARY_PATH": LIBRARIES}


@dataclass
class Image:
    name: str
    entrypoint: list[str]
    files: dict[str, Path | bytes]
    """By their path in the image. Bytes are a script. The libraries that they need are added."""
    links: dict[str, str] = field(default_factory=dict)
    command: list[str] = field(default_factory=list)
    user: str = ""
    env: dict[str, str] = field(default_factory=dict)

    def save(self, path):
        layer = self._layer()
        config = {
            "os": "linux",
            "architecture": _ARCHITECTURE,
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
            "config": {
                "Entrypoint": self.entrypoint,
                "Cmd": self.command,
                "User": self.user,
                "Env": [f"{name}={value}" for name, value in (_ENV | self.env).items()],
            },
        }
        manifest = [{"Config": "config.json", "RepoTags": [self.name], "Layers": ["layer.tar"]}]
        with tarfile.open(path, "w") as archive:
            _add(archive, "layer.tar", layer)
            _add(archive, "config.json", json.dumps(config).encode())
            _add(archive, "manifest.json", json.dumps(manifest).encode())

    def _layer(self):
        files = _libraries_of([source for source in self.files.values() if isinstance(source, Path)])
        files |= self.files
        folders = {str(parent) for path in files | self.links for parent in PurePosixPath(path).parents[:-1]}
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as layer:
            for folder in sorted(folders):
                _add(layer, folder, type=tarfile.DIRTYPE)
            for path, source in files.items():
                if isinstance(source, bytes):
                    _add(layer, path, source)
                else:  # Python's compiled files hold for as long as the source keeps its time.
                    _add(layer, path, source.read_bytes(), mtime=int(source.stat().st_mtime))
            for path, target in self.links.items():
                _add(layer, path, type=tarfile.SYMTYPE, linkname=target)
        return buffer.getvalue()


def _add(archive, path, content=b"", **attributes):
    entry = tarfile.TarInfo(path.lstrip("/"))
    for name, value in {"size": len(content), "mode": 0o755, **attributes}.items():
        setattr(entry, name, value)
    archive.addfile(entry, io.BytesIO(content))


def _libraries_of(sources):
    programs = [source for source in sources if source.suffix in ("", ".so")]
    listing = run_program("ldd", *programs, check=False).stdout
    libraries = re.findall(r"^\t([^/\s]+) => (/\S+)", listing, re.MULTILINE)
    loaders = re.findall(r"^\t(/\S+) \(0x", listing, re.MULTILINE)
    return {f"{LIBRARIES}/{name}": Path(path) for name, path in libraries} | {
        path: Path(path) for path in loaders
    }
