"""What Argo CD would be told by the resources that an import gives."""

from pathlib import Path

from argosy.argocd.repository_secret import fields_of
from argosy.core.apikinds import CONFIG_MAP, DEPLOYMENT, SECRET
from argosy.core.objects import encode_data, labels_of
from argosy.migrate.importing.harvest import SECRET_NAME
from argosy.migrate.importing.importer import import_documents
from argosy.offline.evaluation import evaluate_objects
from argosy.offline.rendering import rendered

INPUTS = Path(__file__).parent / "inputs"


class Outcome:
    def __init__(self, objects):
        self.imported = import_documents(objects)
        self.lost = {note.key: note.text for note in self.imported.notes if note.lost}
        namespace = self.imported.resources[-1]["metadata"]["namespace"]
        hidden = SECRET.new(SECRET_NAME, namespace, data=encode_data(self.imported.secrets))
        evaluation = evaluate_objects([*self.imported.resources, hidden])
        assert not evaluation.failed
        self.objects = [each.obj for each in rendered(evaluation.settling)]

    def get(self, kind, name):
        return next((o for o in self.objects if (o["kind"], o["metadata"]["name"]) == (kind, name)), None)

    def data(self, name):
        return self.get("ConfigMap", name)["data"]

    def pod(self, name):
        return (self.get("Deployment", name) or self.get("StatefulSet", name))["spec"]["template"]["spec"]

    def env(self, name):
        variables = self.pod(name)["containers"][0]["env"]
        return {each["name"]: each.get("value", each.get("valueFrom")) for each in variables}

    def secrets(self, secret_type):
        typed = (o for o in self.objects if labels_of(o).get("argocd.argoproj.io/secret-type") == secret_type)
        return {fields.get("url") or fields["server"]: fields for fields in map(fields_of, typed)}


def settings(name="argocd-cm", **data):
    return CONFIG_MAP.new(name, "argocd", data=data)


def deployment(name, *containers, **pod):
    """As Kubernetes would take it."""
    image = {"name": name, "image": "quay.io/argoproj/argocd:v3.4.3"}
    template = {"spec": {"containers": [image | each for each in containers or [{}]], **pod}}
    return DEPLOYMENT.new(
        name, "argocd", spec={"selector": {"matchLabels": {"a": name}}, "template": template}
    )
