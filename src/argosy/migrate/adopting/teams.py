"""Hands teams' Namespaces and Applications over, once the old root app can no longer prune them."""

from dataclasses import dataclass
from functools import partial

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.settings_keys import CM
from argosy.argocd.tracking import (
    DEFAULT_TRACKING_LABEL,
    INSTALLATION_ID_ANNOTATION,
    TRACKING_ID_ANNOTATION,
)
from argosy.core.apikinds import APP_PROJECT, APPLICATION, CONFIG_MAP, NAMESPACE, SECRET
from argosy.core.marks import ADOPT, is_owned_by
from argosy.core.objects import ApiKind, Obj, Ref, dig, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.core.snapshot import Snapshot
from argosy.core.text import counted
from argosy.instances.model.defaults import TRACKING_LABEL
from argosy.migrate import live
from argosy.migrate.adopting.managers import holds
from argosy.migrate.adopting.record import TENANTS, Record
from argosy.migrate.adopting.steps import MANAGER, Proposal, Session, is_foreign
from argosy.migrate.importing import applications
from argosy.migrate.importing.drafts import Note
from argosy.migrate.importing.importer import MigrationError
from argosy.migrate.importing.projects import Projects
from argosy.migrate.importing.tenants import import_teams, is_root, replaced_by
from argosy.offline.evaluation import evaluate_objects
from argosy.platform.model import Platform, TenancyRules, platform_of
from argosy.preview.changes import Change


async def record_ref(session: Session) -> Ref:
    platform = await live.listed(session.client, Platform.api_kind())
    return SECRET.ref(TENANTS, platform_of(Snapshot(platform)).tenancy.instance_namespace)


@dataclass(frozen=True)
class _Adoption:
    session: Session
    resources: list[Obj]
    offers: list[Ref]
    roots: list[Obj]
    """Outermost first."""
    tracked: list[Ref]
    replaced: list[Ref]

    async def carry_out(self) -> None:
        session, client = self.session, self.session.client
        # A freeze may have begun while the question stood.
        _require_movable(self.resources, await live.read_teams(client))
        place = await record_ref(session)
        record = await Record.load(client, place) or Record()
        record.save([*self.roots, *await session.existing([*self.tracked, *self.offers, *self.replaced])])
        record.resources += map(ref_of, self.resources)
        record.retired += self.replaced
        await record.store(client, place)

        await self._stop_roots()
        await self._untrack(place.namespace)
        session.tell("Handing over the teams")
        for ref in self.offers:
            await session.annotate(ref, ADOPT, "true")
        for resource in self.resources:
            await client.apply(resource, manager=MANAGER)
        refs = list(map(ref_of, await session.existing(record.resources)))
        await session.let_go(refs)
        await session.until_ready(ref for ref in refs if ref.api_kind.kind == "XNamespace")
        # Not until it is Ready: an app that is synced by hand, or broken, is adopted all the same.
        for app in (ref for ref in refs if ref.api_kind.kind == "XArgoApp"):
            application = APPLICATION.ref(app.name, place.namespace)
            await session.until_each([application], f"to be held by {app}", partial(is_owned_by, owner=app))
        for obj in filter(is_foreign, await session.existing(record.retired)):
            await client.delete(ref_of(obj))

    async def _stop_roots(self) -> None:
        """Self-heal would put the tracking back, and the finalizer would take the rest along."""
        for ref in map(ref_of, self.roots):
            self.session.tell(f"Switching off the automatic sync of {ref}")
            root = await self.session.client.get(ref)
            finalizers = dig(root, "metadata", "finalizers", default=[])
            patch = {
                "metadata": {"finalizers": [f for f in finalizers if not f.startswith(RESOURCES_FINALIZER)]},
                "spec": {"syncPolicy": {"automated": None}},
            }
            await self.session.client.patch(ref, patch, manager=MANAGER)
            await self.session.until_each([ref], "to finish its sync", _is_idle)

    async def _untrack(self, namespace: str) -> None:
        settings = await self.session.client.get(CONFIG_MAP.ref(CM, namespace))
        label = dig(settings, "data", TRACKING_LABEL) or DEFAULT_TRACKING_LABEL
        names = {ref_of(root).name for root in self.roots}
        for obj in await self.session.existing(self.tracked):
            metadata = {
                "labels": {label: None} if labels_of(obj).get(label) in names else {},
                "annotations": dict.fromkeys((TRACKING_ID_ANNOTATION, INSTALLATION_ID_ANNOTATION)),
            }
            await self.session.client.patch(ref_of(obj), {"metadata": metadata}, manager=MANAGER)


async def propose(session: Session, files: list[Obj] | None, selector: Selector) -> Proposal:
    """Without `files`, the teams are imported from the cluster."""
    objects = await live.read_teams(session.client, selector)
    platform = [obj for obj in objects if obj["kind"] == "Platform"]
    rules = platform_of(Snapshot(platform)).tenancy
    by_ref = {ref_of(obj): obj for obj in objects}
    if files is None:
        teams = import_teams(objects, only_some=bool(selector.requirements))
        resources, notes = [obj for file in teams.files.values() for obj in file], teams.notes
    else:
        resources = _with_counterparts(files, by_ref, rules)
        notes = _require_movable(resources, objects)

    planned = evaluate_objects([*resources, *platform]).settling.children
    offers = [ref_of(obj) for obj in await session.existing(planned) if is_foreign(obj)]
    replaced = [
        ref
        for ref in replaced_by([each.child.obj for each in planned.values()], objects)
        if ref not in planned
    ]
    apps = [obj for obj in objects if obj["kind"] == APPLICATION.kind and is_foreign(obj)]
    roots = _roots_above(offers, apps)
    tracked = _tracked(roots, offers, by_ref)
    changes = await session.preview(resources, dict.fromkeys(offers, "true"))
    changes[:0] = (Change("delete", ref) for ref in replaced)
    notes += (_root_note(root, tracked) for root in roots)
    adoption = _Adoption(session, resources, offers, roots, tracked, replaced)
    record = await Record.load(session.client, await record_ref(session)) or Record()
    outcome = f"Argosy holds {counted(len(resources), 'more resource')}."
    return Proposal(changes, notes, adoption.carry_out, outcome, resources, record.resources)


def _with_counterparts(files: list[Obj], by_ref: dict[Ref, Obj], rules: TenancyRules) -> list[Obj]:
    """What has nothing to take over is left to the new root."""
    resources = []
    for obj in files:
        name = str(dig(obj, "metadata", "name"))
        refs = {
            "XNamespace": NAMESPACE.ref(name),
            "XArgoApp": APPLICATION.ref(name, rules.instance_namespace),
        }
        if obj.get("kind") in refs and (old := by_ref.get(refs[obj["kind"]])) and is_foreign(old):
            resources.append(obj)
    return resources


def _require_movable(resources: list[Obj], objects: list[Obj]) -> list[Note]:
    """Returns what changes for the apps."""
    rules = platform_of(Snapshot([obj for obj in objects if obj["kind"] == "Platform"])).tenancy
    specs = {ref_of(obj).name: obj.get("spec") for obj in resources if obj["kind"] == "XArgoApp"}
    projects, notes = Projects(objects, rules), list[Note]()
    for app in filter(is_foreign, objects):
        ref = ref_of(app)
        if ref.api_kind == APPLICATION and ref.name in specs:
            why = applications.obstacle(app, rules) or projects.obstacle(app)
            if why := why or projects.neighbour(ref.name, specs):
                problem = f"nothing was changed, as {ref} cannot become a team's app: {why}"
                raise MigrationError(f"{problem}; to go on without it, leave its XArgoApp out")
            roles = dig(specs[ref.name], "roles") or dig(specs[ref.name], "groups")
            notes += projects.notes(app, roles if isinstance(roles, dict) else {})
    return notes


def _roots_above(refs: list[Ref], apps: list[Obj]) -> list[Obj]:
    roots: list[Obj] = []
    while above := [app for app in apps if app not in roots and any(holds(app, ref) for ref in refs)]:
        roots, refs = [*above, *roots], list(map(ref_of, above))
    for root in roots:
        if dig(root, "metadata", "ownerReferences") or not is_root(root):
            problem = f"{ref_of(root)} holds objects of these teams, and cannot be stopped like a root"
            raise MigrationError(f"{problem}; have it release them first")
    return roots


def _held_by(root: Obj) -> list[Ref]:
    return [
        ApiKind(f"{each.get('group', '')}/{each['version']}".lstrip("/"), each["kind"]).ref(
            each["name"], each.get("namespace")
        )
        for each in dig(root, "status", "resources", default=[])
    ]


def _tracked(roots: list[Obj], offers: list[Ref], by_ref: dict[Ref, Obj]) -> list[Ref]:
    """What the teams need: the objects that are handed over, all else in their namespaces, and projects."""
    namespaces = {ref.name for ref in offers if ref.api_kind == NAMESPACE}
    projects = {
        APP_PROJECT.ref(by_ref[ref]["spec"]["project"], ref.namespace)
        for ref in offers
        if ref.api_kind == APPLICATION
    }
    needed = {*offers, *projects}
    held = (ref for root in roots for ref in _held_by(root))
    return [ref for ref in dict.fromkeys(held) if ref in needed or ref.namespace in namespaces]


def _root_note(root: Obj, tracked: list[Ref]) -> Note:
    rest = sorted(map(str, set(_held_by(root)) - set(tracked)))
    still = (
        f"it still holds {', '.join(rest)}, so delete it without cascade"
        if rest
        else "it can then be deleted"
    )
    return Note(
        str(ref_of(root)), f"its automatic sync and its finalizer go; never sync it again; {still}", False
    )


def _is_idle(app: Obj | None) -> bool:
    phase = dig(app, "status", "operationState", "phase")
    return dig(app, "operation") is None and phase not in ("Running", "Terminating")
