"""The FleetComponent that generates what a set does. It is carried over whole or not at all: with one value
missing, Argo CD could render less and prune the rest."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.core.findings import Blocked
from argosy.core.objects import Obj
from argosy.core.parsing import parse
from argosy.fleet.components.checks import moving_revisions
from argosy.fleet.components.model import FleetComponentSpec
from argosy.migrate.importing import applications
from argosy.migrate.importing.application_sets.generators import Generated, GeneratorReader
from argosy.migrate.importing.application_sets.overrides import YamlText, fill_in
from argosy.migrate.importing.application_sets.substitution import (
    NORMALIZED,
    OF_A_CLUSTER,
    Untranslatable,
    fact,
    texts_in,
    with_placeholders,
)
from argosy.migrate.importing.application_sets.waves import waves_of
from argosy.migrate.importing.drafts import Draft, Note
from argosy.migrate.importing.fields import Fields
from argosy.migrate.marks import users_entries

_NO_EFFECT = ("goTemplateOptions", "applyNestedSelectors", "template.metadata.namespace")
_COSMETIC = ("template.spec.info", "template.spec.revisionHistoryLimit")
_RETAINS = (
    "the workloads now stay when a cluster is no longer selected or the component is deleted; "
    "for the old way, set deletionPolicy to Delete"
)


class Converted(NamedTuple):
    draft: Draft | None
    notes: list[Note]


def convert(obj: Obj, cluster_names: Mapping[str, str], *, compared: bool = False) -> Converted:
    """`cluster_names` are by server. `compared` says that live Applications will check the result."""
    reader = _Reader(obj, cluster_names, compared)
    try:
        spec = reader.spec()
    except Untranslatable as reason:
        return Converted(None, [Note(reader.title, str(reason))])
    except (AttributeError, LookupError, TypeError):
        remedy = "check it with `kubectl apply --dry-run=server`"
        return Converted(None, [Note(reader.title, f"it is not shaped like an ApplicationSet; {remedy}")])
    draft = Draft.of("FleetComponent", obj["metadata"]["name"], reader.title, spec)
    for part in ("labels", "annotations"):
        if entries := users_entries(obj["metadata"].get(part) or {}):
            draft.put(("metadata", part), entries, reader.title)
    return Converted(draft, list(dict.fromkeys(reader.notes)))


class _Reader:
    def __init__(self, obj: Obj, cluster_names: Mapping[str, str], compared: bool) -> None:
        self.title = f"ApplicationSet {obj['metadata']['name']}"
        self.notes: list[Note] = []
        self._set = Fields({"spec": obj.get("spec")})["spec"]
        self._cluster_names = cluster_names
        self._compared = compared

    def spec(self) -> Obj:
        fields = self._set
        go = bool(fields.take("goTemplate", bool))
        destination = {
            key: fields.take(f"template.spec.destination.{key}", str) for key in ("server", "name")
        }
        generated = GeneratorReader(go, destination, self._cluster_names, self._remark).read(
            fields.items("generators")
        )
        steps = self._steps()
        template = self._template(rolling=bool(steps))
        self._read_deletion()
        spec = {
            "clusters": generated.clusters.dump(),
            **dict.fromkeys(template),
            **fill_in(template, generated, self._unquoted),
        }
        if steps:
            spec["rollout"] = {
                "waves": waves_of(steps, fields.peek("template.metadata.labels") or {}, generated)
            }
        self._check_normalized_name(spec)
        self._name_unused(generated, [template, destination])
        self._require_all_read()
        component: Obj = with_placeholders(spec)
        return self._following(component) if steps else component

    def _unquoted(self, value: str) -> None:
        if not self._compared:
            raise Untranslatable(
                f"in helm.values, {value} may come out as more than text; quote it, or let "
                "`argosy adopt --applicationset` check it against the clusters"
            )
        self._remark(f"in helm.values, {value} is now always text, even on a cluster that gives it a number")

    def _following(self, spec: Obj) -> Obj:
        """RollingSync takes each new commit of a branch through its steps."""
        with suppress(Blocked):  # Validation says what is wrong.
            if any(moving_revisions(parse(FleetComponentSpec, spec))):
                self._remark("with follow, new commits go through the waves, and Applications name a commit")
                return spec | {"follow": {}}
        return spec

    def _template(self, *, rolling: bool) -> Obj:
        """As a component's spec, before anything is filled in."""
        metadata, app = self._set["template.metadata"], self._set["template.spec"]
        name, namespace = metadata.take("name", str), app.take("destination.namespace", str)
        if not (name and namespace):
            raise Untranslatable(
                "its template needs a name and a destination.namespace, as a component sets both"
            )
        if sources := app.maps("sources"):
            if app.take("source"):
                self._remark("Argo CD ignores its template's source beside sources")
            origin = {
                "sources": {f"source-{n:02}": self._source(each, name) for n, each in enumerate(sources, 1)}
            }
        else:
            origin = {"source": self._source(app.take("source", dict) or {}, name)}
        marks = {part: metadata.take(part, dict) for part in ("labels", "annotations")}
        template = {
            "project": app.take("project", str),
            **origin,
            "destination": {"namespace": namespace},
            "syncPolicy": self._sync_policy(app.take("syncPolicy", dict) or {}, rolling=rolling),
            "ignoreDifferences": app.maps("ignoreDifferences"),
            "applicationName": name,
            "applicationMetadata": {part: entries for part, entries in marks.items() if entries},
        }
        return {key: value for key, value in template.items() if value}

    def _source(self, source: Obj, application: str) -> Obj:
        helm = dict(source.get("helm") or {})
        if (text := helm.pop("values", None)) and helm.get("valuesObject"):
            self._remark("Argo CD ignores helm.values beside valuesObject")
        elif text:
            helm["valuesObject"] = YamlText(text)
        fields = applications.source_of(source | {"helm": helm})
        if "chart" in fields:
            # A component would name the release after itself, and Argo CD names it after the Application.
            fields.setdefault("releaseName", application)
        return fields

    def _sync_policy(self, policy: Obj, *, rolling: bool) -> Obj:
        if rolling:
            # RollingSync starts the syncs itself, and takes only `prune` from here.
            policy = policy | {"automated": (policy.get("automated") or {}) | {"enabled": True}}
            self._remark("its steps became waves, in which Argo CD syncs each cluster by itself")
        options = policy.get("syncOptions") or []
        if not any(option.startswith("CreateNamespace=") for option in options):
            options = [*options, "CreateNamespace=false"]
        return applications.sync_policy_of(policy | {"syncOptions": options})

    def _steps(self) -> list[Fields]:
        strategy = self._set["strategy"]
        strategy.expect("deletionOrder", "AllAtOnce")
        if strategy.expect("type", None, "", "AllAtOnce"):
            if strategy.take("rollingSync"):
                self._remark("Argo CD ignores its rollingSync, as the strategy's type is not RollingSync")
            return []
        return strategy.items("rollingSync.steps") if strategy.expect("type", "RollingSync") else []

    def _read_deletion(self) -> None:
        fields = self._set
        fields.expect("syncPolicy.applicationsSync", "sync", "create-update")
        finalizers = fields.peek("template.metadata.finalizers") or []
        if all(finalizer.startswith(RESOURCES_FINALIZER) for finalizer in finalizers):
            fields.settle("template.metadata.finalizers")
        if not fields.take("syncPolicy.preserveResourcesOnDeletion", bool) or finalizers:
            self._remark(_RETAINS)

    def _check_normalized_name(self, spec: Obj) -> None:
        """Where the two differ, the name is no legal one for an Application, which stalls that cluster."""
        if any(fact(NORMALIZED) in text for text in texts_in(spec)):
            if fact(NORMALIZED) not in spec["applicationName"]:
                raise Untranslatable(f"no placeholder stands for {NORMALIZED}; use name")
            self._remark(f"{NORMALIZED} became the cluster's name, so a cluster with another would stall")

    def _name_unused(self, generated: Generated, template: object) -> None:
        given = {name for layer in (*generated.alternatives, *generated.merged) for name in layer.parameters}
        plain = (name for name in given if not any(other.startswith(f"{name}.") for other in given))
        if unused := sorted(set(plain) - generated.substitution.names_in(template) - OF_A_CLUSTER.keys()):
            self._remark(f"the template makes no use of {', '.join(unused)}")

    def _require_all_read(self) -> None:
        fields = self._set
        for place in (*_COSMETIC, "strategy.deletionOrder"):
            if fields[place].unread():
                self.notes.append(Note(f"{self.title} {fields.name(place)}", "no field stands for it"))
            fields.settle(place)
        fields.settle(*_NO_EFFECT)
        if unread := [note.key for note in fields.unread() if note.lost]:
            raise Untranslatable(f"a component has nothing like {', '.join(unread)}")

    def _remark(self, text: str) -> None:
        self.notes.append(Note(self.title, text, lost=False))
