"""What a repository that is older than the delivery chart needs. `argosy init` changes no file in it."""

from collections.abc import Iterator
from pathlib import Path

from argosy.core.objects import Obj, dig
from argosy.files.loader import load
from argosy.tenancy.repository.layout import DELIVERY, DELIVERY_TEMPLATE, PLATFORM
from argosy.tenancy.repository.scaffold import Scaffold


def delivery_folder(repository: Path) -> str:
    """Another name if that one is in use: our template would break someone else's chart."""
    usual = repository / DELIVERY
    is_free = not usual.exists() or (usual.is_dir() and not any(map(Path.is_file, usual.rglob("*"))))
    return DELIVERY if is_free or (usual / DELIVERY_TEMPLATE).is_file() else f"argosy-{DELIVERY}"


def missing_deliveries(repository: Path, scaffold: Scaffold) -> Iterator[tuple[str, Obj]]:
    """The file of each Platform without `delivery`, and what that should be."""
    folder = repository / PLATFORM
    for document in load([folder]).documents if folder.is_dir() else ():
        rules = dig(document.obj, "spec", "tenancy")
        if document.obj.get("kind") == "Platform" and dig(rules, "delivery") is None:
            # Its root app's pin says how that cluster's Argo CD reaches this repository.
            apps = dig(rules, "privilegedApps")
            pins = (app for app in (apps if isinstance(apps, list) else ()) if dig(app, "name") == PLATFORM)
            pin: Obj = next(pins, {})
            source = {"repoURL": scaffold.repo_url, "targetRevision": scaffold.revision}
            source |= {key: pin[key] for key in source if pin.get(key)}
            yield document.file, source | {"path": scaffold.delivery_folder}
