"""From live Namespaces, with their RoleBindings, quotas and Applications, to one file for each team."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from argosy.core.fields import amount_of
from argosy.core.marks import OWNER_LABEL, SYSTEM_NAMESPACE
from argosy.core.objects import Obj, Ref, annotations_of, dig, labels_of, ref_of
from argosy.core.snapshot import Snapshot
from argosy.fleet.components.application_set import is_generated, owning_sets
from argosy.migrate.importing import applications
from argosy.migrate.importing.drafts import Draft, Note, validated
from argosy.migrate.importing.projects import Projects
from argosy.migrate.marks import users_entries
from argosy.platform.model import matches, platform_of
from argosy.tenancy.model import APPLICATION_SETTINGS

_NOT_TEAMS = ("default", "kube-*", "openshift", "openshift-*", SYSTEM_NAMESPACE)
_TENANCY_KINDS = {"Namespace", "RoleBinding", "ResourceQuota", "LimitRange", "NetworkPolicy", "AppProject"}
_QUOTA_FIELDS = {
    **{key: key.removeprefix("requests.") for key in ("requests.cpu", "requests.memory", "requests.storage")},
    **{key: key for key in ("cpu", "memory", "pods")},
}


@dataclass
class Teams:
    files: dict[str, list[Obj]]
    """By namespace: its XNamespace, and the XArgoApps that deploy there."""
    notes: list[Note]


def is_root(app: Obj) -> bool:
    """An app that makes teams: it holds Applications, or nothing but Namespaces and what goes with them."""
    kinds = {resource["kind"] for resource in dig(app, "status", "resources", default=[])}
    return "Application" in kinds or (bool(kinds) and kinds <= _TENANCY_KINDS and kinds != {"NetworkPolicy"})


def import_teams(objects: Iterable[Obj], *, only_some: bool = False) -> Teams:
    """With `only_some`, the Namespaces are a choice, and apps that deploy elsewhere draw no note."""
    objects, crowded = list(objects), dict[str, str]()
    while True:
        census = _Census(objects, crowded, only_some)
        teams = census.teams()
        # An app that stays may keep another from the project of its name, and that one a third.
        moving = {ref_of(obj).name for file in teams.files.values() for obj in file[1:]}
        more = {name: why for name in moving if (why := census.projects.neighbour(name, moving))}
        if not more:
            return teams
        crowded |= more


@dataclass
class _Census:
    objects: list[Obj]
    crowded: dict[str, str]
    """Why these apps cannot have the project of their name."""
    only_some: bool
    notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.platform = [obj for obj in self.objects if obj["kind"] == "Platform"]
        self.spec = platform_of(Snapshot(self.platform))
        self.rules = self.spec.tenancy
        self.projects = Projects(self.objects, self.rules)
        self._by_place: dict[tuple[str, str], list[Obj]] = defaultdict(list)
        for obj in sorted(self.objects, key=ref_of):
            if OWNER_LABEL not in labels_of(obj):
                self._by_place[obj["kind"], ref_of(obj).namespace].append(obj)

    def teams(self) -> Teams:
        apps = self._by_place["Application", self.rules.instance_namespace]
        namespaces = {
            ref_of(obj).name: obj for obj in self._by_place["Namespace", ""] if self._is_teams(obj, apps)
        }
        app_drafts = {draft: app for app in apps if (draft := self._app(app, namespaces))}
        granted: dict[str, list[Draft]] = defaultdict(list)
        for draft, app in app_drafts.items():
            granted[app["spec"]["destination"]["namespace"]].append(draft)
        files = {
            name: [self._namespace(obj, granted[name]), *granted[name]] for name, obj in namespaces.items()
        }
        valid, refusals = validated((draft for drafts in files.values() for draft in drafts), self.platform)
        kept = set(valid)
        built = {
            name: [d.build() for d in drafts if d in kept]
            for name, drafts in files.items()
            if drafts[0] in kept
        }
        return Teams(built, sorted([*self.notes, *refusals], key=lambda note: not note.lost))

    def _is_teams(self, namespace: Obj, apps: list[Obj]) -> bool:
        name = namespace["metadata"]["name"]
        if matches(name, _NOT_TEAMS) or name == self.rules.instance_namespace or self.spec.trusts(name):
            return False
        for app in apps:
            held = dig(app, "status", "resources", default=[])
            if any((each["kind"], each["name"]) == ("Namespace", name) for each in held) and not is_root(app):
                why = (
                    f"Application {ref_of(app).name} holds it beside its workloads; take it out of that first"
                )
                self.notes.append(Note(f"Namespace {name}", why))
                return False
        return True

    def _app(self, app: Obj, namespaces: dict[str, Obj]) -> Draft | None:
        name, source = ref_of(app).name, f"Application {ref_of(app).name}"
        if is_root(app):
            self.notes.append(Note(source, "it is a root, whose place the team files take", lost=False))
            return None
        if not self._is_asked_for(app, namespaces):
            return None
        why = applications.obstacle(app, self.rules) or self._obstacle(app, namespaces)
        try:
            spec = {} if why else applications.app_spec(app, self.projects.of(app), self.rules)
        except ValueError as broken:
            why = f"its Helm values: {broken}"
        if why:
            self.notes.append(Note(source, why))
            return None
        self.notes += applications.left_out(app)
        self.notes += self.projects.notes(app, spec.get("roles", {}))
        draft = Draft.of("XArgoApp", name, source, spec)
        _copy_marks(draft, app, source)
        return draft

    def _is_asked_for(self, app: Obj, namespaces: dict[str, Obj]) -> bool:
        if any(is_generated(app, name) for name in owning_sets(app)):
            return False
        is_chosen = (
            applications.deploys_here(app) and dig(app, "spec", "destination", "namespace") in namespaces
        )
        return is_chosen or not self.only_some

    def _obstacle(self, app: Obj, namespaces: dict[str, Obj]) -> str | None:
        name, namespace = ref_of(app).name, dig(app, "spec", "destination", "namespace")
        if namespace not in namespaces:
            return f"its destination, {namespace}, is not among the teams' namespaces"
        return self.projects.obstacle(app) or self.crowded.get(name)

    def _namespace(self, namespace: Obj, apps: list[Draft]) -> Draft:
        name = namespace["metadata"]["name"]
        source = f"Namespace {name}"
        draft = Draft.of("XNamespace", name, source)
        _copy_marks(draft, namespace, source)
        draft.put("spec.owner", self._owner(namespace), source)
        self._put_roles(draft, self._by_place["RoleBinding", name])
        self._put_quota(draft, name)
        if others := sorted(app.ref.name for app in apps if app.ref.name != name):
            draft.put("spec.apps", others, source)
        return draft

    def _owner(self, namespace: Obj) -> Obj:
        name, marks = namespace["metadata"]["name"], labels_of(namespace) | annotations_of(namespace)
        emails = (text for _, text in sorted(marks.items()) if re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", text))
        named = (
            text for key, text in sorted(marks.items(), reverse=True) if re.search(r"\b(team|owner)$", key)
        )
        team, email = next((text for text in named if text and "@" not in text), name), next(emails, None)
        if email is None:
            self.notes.append(Note(f"Namespace {name}", "it names no email; fill in spec.owner", lost=False))
        return {"team": team, "email": email or "unknown@example.invalid"}

    def _put_roles(self, draft: Draft, bindings: list[Obj]) -> None:
        by_cluster_role = {role.cluster_role: name for name, role in reversed(self.rules.roles.items())}
        for binding in bindings:
            source, granted = str(ref_of(binding)), binding["roleRef"]
            role = by_cluster_role.get(granted["name"]) if granted["kind"] == "ClusterRole" else None
            for subject in binding.get("subjects") or ():
                place, label = (
                    ("spec", "roles", subject["name"]),
                    f"{source} {subject['kind']} {subject['name']}",
                )
                if role is None or subject["kind"] != "Group":
                    self.notes.append(
                        Note(label, "a team file gives only the Platform's roles to groups; it stays")
                    )
                elif draft.get(place) not in (None, role):
                    self.notes.append(Note(label, f"the group has the role {draft.get(place)} too; it stays"))
                else:
                    draft.put(place, role, label)

    def _put_quota(self, draft: Draft, namespace: str) -> None:
        quotas = self._by_place["ResourceQuota", namespace]
        plain = [quota for quota in quotas if quota["spec"].keys() == {"hard"}][:1]
        for quota in quotas:
            hard = quota["spec"].get("hard", {})
            carried = {key: _QUOTA_FIELDS[key] for key in hard if key in _QUOTA_FIELDS and quota in plain}
            self.notes += (
                Note(f"{ref_of(quota)} {key}", "it stays in force") for key in hard.keys() - carried
            )
            for key, name in carried.items():
                amount = int(amount_of(str(hard[key]))) if name == "pods" else hard[key]
                draft.put(("spec", "quota", name), amount, f"{ref_of(quota)} {key}")
            if carried and (unlimited := sorted({"cpu", "memory", "pods"} - set(carried.values()))):
                largest = max(self.rules.sizes, key=lambda size: amount_of(self.rules.sizes[size].cpu))
                draft.put("spec.quota.resources", largest, str(ref_of(quota)))
                text = f"it does not limit {' or '.join(unlimited)}, which now get the size {largest}"
                self.notes.append(Note(str(ref_of(quota)), text, lost=False))
        for limits in self._by_place["LimitRange", namespace]:
            self.notes.append(Note(str(ref_of(limits)), "it stays in force"))
            for limit in dig(limits, "spec", "limits", default=[]):
                # A quota brings default requests, which must not contradict these.
                for name in {"cpu", "memory"} & limit.get("defaultRequest", {}).keys() if plain else ():
                    draft.put(("spec", "limits", name), limit["defaultRequest"][name], str(ref_of(limits)))


def _copy_marks(draft: Draft, obj: Obj, source: str) -> None:
    annotations = annotations_of(obj)
    settings = {key: annotations[key] for key in APPLICATION_SETTINGS if key in annotations}
    for block, entries in (("labels", labels_of(obj)), ("annotations", annotations)):
        for key, value in (users_entries(entries) | (settings if block == "annotations" else {})).items():
            draft.put(("metadata", block, key), value, f"{source} {key}")


def replaced_by(made: list[Obj], old: Iterable[Obj]) -> Iterator[Ref]:
    """The RoleBindings and quotas that say nothing more than the new ones, and would outlive a change."""
    rights = {right for obj in made if obj["kind"] == "RoleBinding" for right in _rights(obj)}
    limits = {limit for obj in made if obj["kind"] == "ResourceQuota" for limit in _limits(obj)}
    for obj in (obj for obj in old if OWNER_LABEL not in labels_of(obj)):
        is_binding = obj["kind"] == "RoleBinding" and obj.get("subjects") and _rights(obj) <= rights
        is_quota = (
            obj["kind"] == "ResourceQuota" and obj["spec"].keys() == {"hard"} and _limits(obj) <= limits
        )
        if is_binding or is_quota:
            yield ref_of(obj)


def _rights(binding: Obj) -> set[tuple[str, ...]]:
    granted = (ref_of(binding).namespace, binding["roleRef"]["kind"], binding["roleRef"]["name"])
    return {(*granted, subject["kind"], subject["name"]) for subject in binding.get("subjects") or ()}


def _limits(quota: Obj) -> set[tuple[str, str, Decimal]]:
    hard, namespace = quota["spec"]["hard"], ref_of(quota).namespace
    return {(namespace, _QUOTA_FIELDS.get(key, key), amount_of(str(amount))) for key, amount in hard.items()}
