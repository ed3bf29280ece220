"""`python -m tests.release.record`: writes data/ anew, by running the release that source.py names."""

import json
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from argosy.core.marks import GROUP, OWNER_LABEL
from argosy.core.objects import ApiKind, dig, labels_of, ref_of, timestamp
from tests.release import scene, stored
from tests.release.source import DATA, python, released_source
from tests.support.sandbox import running_sandbox


def record():
    shutil.rmtree(DATA, ignore_errors=True)
    for folder in (DATA / "offers", stored.FOLDER):
        folder.mkdir(parents=True)
    with released_source(), tempfile.TemporaryDirectory() as folder:
        _record_repository()
        for name in ("commands", "kinds", "chart", "python", "output_offline", "repository"):
            _record_offers(name)
        with running_sandbox(Path(folder), **scene.SANDBOX) as sandbox:
            scene.set_up(sandbox)
            _record_stored(sandbox.hub)
            _record_offers("metrics", sandbox.operator.url)
            _record_offers("page", sandbox.hub.kubeconfig)
            _record_offers("output_live", sandbox.hub.kubeconfig)


def _record_offers(name, *arguments):
    (DATA / "offers" / f"{name}.txt").write_text(python("-m", "tests.release.offers", name, *arguments))


def _record_repository():
    python("-m", "argosy", "init", DATA / "repository")
    # Editors' schemas are large, and kinds.txt says the same.
    for folder in (".schemas", ".vscode"):
        shutil.rmtree(DATA / "repository" / folder)


def _record_stored(hub):
    files = {}
    for obj in _stored_objects(hub):
        files.setdefault(_file_of(obj), []).append(obj)
    for name, objects in files.items():
        stored.save(name, objects)
    now = timestamp(datetime.now(UTC))
    call = [{"objects": stored.load(), "now": now}, "pod_templates"]
    (templates,) = json.loads(python("-m", "tests.release.replay", input=json.dumps([call])))
    (stored.FOLDER / "facts.json").write_text(
        json.dumps({"now": now, "podTemplates": templates}, indent=2) + "\n"
    )


def _stored_objects(hub):
    """The resources, what they hold, and what they read."""
    ours = [crd["spec"] for crd in hub.list("CustomResourceDefinition") if crd["spec"]["group"] == GROUP]
    objects = [obj for crd in ours for obj in hub.list(crd["names"]["kind"])]
    for entry in [entry for obj in objects for entry in obj["status"]["inventory"]]:
        objects.append(
            hub.get(ApiKind(entry["apiVersion"], entry["kind"]), entry["name"], entry.get("namespace"))
        )
    objects += [hub.get("Namespace", name) for name in ("argocd", "legacy")]
    objects += [*hub.list("Application"), *hub.list("Secret", "argocd"), *hub.list("Secret", "legacy")]
    objects.append(hub.get("ConfigMap", "argocd-cm", "legacy"))
    return {ref_of(obj): obj for obj in objects}.values()


def _file_of(obj):
    ref = ref_of(obj)
    owner = (
        dig(obj, "metadata", "annotations", "argosy.dev/owned-by") if OWNER_LABEL in labels_of(obj) else None
    )
    kind = owner.split()[0] if owner else obj["kind"]
    if (
        component := ref.name
        if obj["kind"] == "FleetComponent"
        else labels_of(obj).get("argosy.dev/component")
    ):
        return f"rollout-{component}"
    if "legacy" in (ref.namespace, ref.name):
        return "adoption"
    if obj["kind"] in ("ConfigMap", "Secret") and kind == "ArgoCDInstance":
        return "settings"
    return {
        **dict.fromkeys(("ArgoCDInstance", "Namespace"), "instance"),
        **dict.fromkeys(("TargetCluster", "ClusterDiscovery"), "clusters"),
        **dict.fromkeys(("Platform", "Blueprint", "XNamespace", "XArgoApp"), "teams"),
    }.get(kind, "settings")


if __name__ == "__main__":
    record()
