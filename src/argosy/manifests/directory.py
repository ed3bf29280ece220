"""A folder of plain manifests."""

import codecs
import posixpath
from collections.abc import Iterator

import msgspec

from argosy.argocd.globs import glob_matches
from argosy.core.objects import Obj, json_for_yaml
from argosy.manifests import SourceError, Unsupported
from argosy.manifests.documents import Documents
from argosy.manifests.jobs import Job, Request
from argosy.manifests.trees import Budget, Files

_SUFFIXES = (".yaml", ".yml", ".json", ".jsonnet")
_SKIP = b"+argocd:skip-file-rendering"


def job(request: Request) -> Job:
    options = request.source.get("directory") or {}
    choice = (bool(options.get("recurse")), options.get("include", ""), options.get("exclude", ""))
    files = request.tree.once(("directory", request.folder, choice), lambda: _chosen(request, *choice))
    return Job.of("", [], "", {"": files})


def objects_in(files: Files, documents: Documents) -> Iterator[Obj]:
    """YAML that cannot be read is an error only if it looks like a manifest. JSON always is."""
    for name, text in files.contents.items():
        if name.endswith(".json"):
            yield from documents.objects_in(_as_yaml(text, name), name)
            continue
        try:
            yield from documents.objects_in(text, name)
        except SourceError:
            if all(sign in text for sign in (b"apiVersion:", b"kind:", b"metadata:")):
                raise


def _chosen(request: Request, recurse: bool, include: str, exclude: str) -> Files:
    tree, folder, budget, chosen = request.tree, request.folder, Budget(), {}
    for name in tree.walk(folder, follow=False, budget=Budget()) if recurse else tree.names(folder):
        path = posixpath.join(folder, name)
        if not (name.endswith(_SUFFIXES) and tree.is_file(path)):
            continue
        if (exclude and glob_matches(exclude, name)) or (include and not glob_matches(include, name)):
            continue
        if _SKIP not in (text := _as_utf8(tree.read(path, budget))):
            if name.endswith(".jsonnet"):
                raise Unsupported(f"{path} is Jsonnet")
            chosen[path] = text
    return Files(chosen)


def _as_utf8(data: bytes) -> bytes:
    """Argo CD obeys a byte order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _as_yaml(text: bytes, name: str) -> bytes:
    try:
        return json_for_yaml(msgspec.json.decode(text, type=dict)).encode()
    except (msgspec.DecodeError, ValueError, RecursionError) as failure:
        raise SourceError(f"{name} is not one JSON object: {failure}", "fix it, or exclude it") from None
