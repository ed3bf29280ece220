"""Fills a Pod's volumes, each a folder, and keeps them up to date."""

from pathlib import Path

from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.objects import Obj
from argosy.sandbox.folder import replace_file
from argosy.sandbox.pods import CannotStart
from argosy.sandbox.pods.sources import Sources

_ERROR = "FailedMount"


async def fill(volume: Obj, folder: Path, sources: Sources) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if "emptyDir" in volume:
        return
    kind, source = next((key, value) for key, value in volume.items() if key != "name")
    files: dict[Path, tuple[bytes, int]] = {}
    for projection in source["sources"] if kind == "projected" else [{kind: source}]:
        for item, content in await _project(projection, sources):
            files[folder / item["path"]] = content, item.get("mode", source.get("defaultMode", 0o644))
    for path, (content, mode) in files.items():
        if not path.exists() or path.read_bytes() != content:
            replace_file(path, content, mode | 0o400)  # one user stands for the owner and the fsGroup
    for path in list(folder.rglob("*")):
        if path not in files and path.is_file() and not path.is_symlink():
            path.unlink()


async def _project(projection: Obj, sources: Sources) -> list[tuple[Obj, bytes]]:
    [(kind, source)] = projection.items()
    match kind:
        case "configMap":
            return _select(source, await sources.data(CONFIG_MAP, source, _ERROR))
        case "secret":
            source = {"name": source.get("secretName"), **source}
            return _select(source, await sources.data(SECRET, source, _ERROR))
        case "serviceAccountToken":
            return [(source, (await sources.token(source.get("audience"))).encode())]
        case "downwardAPI":
            items = (item for item in source.get("items", []) if "fieldRef" in item)
            return [(item, sources.field(item["fieldRef"]["fieldPath"]).encode()) for item in items]
    raise CannotStart(_ERROR, f"the sandbox has no volumes of the type {kind}")


def _select(source: Obj, data: dict[str, bytes]) -> list[tuple[Obj, bytes]]:
    items = source.get("items") or [{"key": key, "path": key} for key in data]
    for item in items:
        if item["key"] not in data and not source.get("optional"):
            raise CannotStart(_ERROR, f"{source['name']} has no key {item['key']}")
    return [(item, data[item["key"]]) for item in items if item["key"] in data]
