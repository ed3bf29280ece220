"""Takes over a running Argo CD: first its settings, and then, if asked, its workloads."""

import asyncio
from dataclasses import dataclass, field

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.customizations import WILDCARD_KEY, Kinds
from argosy.argocd.settings_keys import ARGOCD_SECRET, CM
from argosy.argocd.workloads import CONFIG_MAPS, NOTIFICATIONS_CM, PART_OF
from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.marks import ADOPT
from argosy.core.objects import Obj, Ref, canonical_json, dig, digest, encode_data, labels_of, ref_of
from argosy.engine.inventory import Inventory
from argosy.instances.model import ArgoCDInstance
from argosy.migrate import live
from argosy.migrate.adopting import rollover
from argosy.migrate.adopting.managers import require_detached
from argosy.migrate.adopting.record import INSTALL, Record
from argosy.migrate.adopting.steps import MANAGER, Proposal, Session, is_foreign, without_secrets
from argosy.migrate.importing.drafts import Note
from argosy.migrate.importing.harvest import SECRET_NAME
from argosy.migrate.importing.importer import Imported, MigrationError, import_documents
from argosy.migrate.importing.manifests import workload_of
from argosy.migrate.importing.repositories import LEGACY_LISTS
from argosy.offline.evaluation import evaluate_objects
from argosy.platform.model import Platform
from argosy.preview.changes import Change
from argosy.settings.yaml_text import read_yaml, write_yaml

_INSTANCE = "ArgoCDInstance"
_RESPELT = (*LEGACY_LISTS, WILDCARD_KEY)
_ACCESS = ("Repository", "RepositoryCredentials")


@dataclass
class _Adoption:
    session: Session
    namespace: str
    record: Record
    resources: list[Obj] = field(default_factory=list)
    """Those that do not exist yet."""
    present: list[Ref] = field(default_factory=list)
    offers: dict[Ref, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)

    async def add_settings(self, imported: Imported, objects: list[Obj]) -> None:
        settings = [obj for obj in imported.resources if obj["kind"] not in (_INSTANCE, "Platform")]
        strangers = [obj for obj in settings if ref_of(obj) not in self.record.resources]
        await self._add(settings)
        lost = [note.key for note in imported.notes if note.lost]
        # One that someone else wrote under the same name may say less than the imported one.
        lost += (
            [f"{CM}/{key}" for key in _RESPELT] if any(obj not in self.resources for obj in strangers) else []
        )
        for obj in filter(is_foreign, objects):
            ref = ref_of(obj)
            if ref.api_kind == CONFIG_MAP and obj.get("data"):
                self.offers[ref] = ",".join(sorted({*obj["data"], WILDCARD_KEY}))
            elif ref.api_kind == SECRET and f"Secret {ref.name}" not in lost:
                self.offers[ref] = "true"
        (main,) = (obj for obj in objects if ref_of(obj) == CONFIG_MAP.ref(CM, self.namespace))
        self.record.respelt += (
            key
            for key in _RESPELT
            if key in dig(main, "data", default={})
            and not any(_is_part_of(each, f"{CM}/{key}") for each in lost)
        )

    async def add_workloads(self, imported: Imported, objects: list[Obj]) -> None:
        """An instance that someone has applied already is used as it is."""
        present = await self.session.client.list(ArgoCDInstance.api_kind(), self.namespace)
        instance = next((obj for obj in (*present, *imported.resources) if obj["kind"] == _INSTANCE), None)
        if instance is None:
            raise MigrationError(
                "no ArgoCDInstance fits these workloads; `argosy import --from-cluster` says why"
            )
        await self._add([instance])
        platform = await self.session.client.list(Platform.api_kind())
        planned = evaluate_objects([instance, *platform]).settling.children
        children = (ref for ref, (_, child) in planned.items() if not child.if_absent)
        old = [obj for obj in objects if workload_of(obj) and is_foreign(obj)]
        self.offers |= {
            ref_of(obj): "true" for obj in await self.session.existing(children) if is_foreign(obj)
        }
        self.record.retired += map(ref_of, old)
        self.record.save(
            [*old, *rollover.services_of([obj for obj in old if ref_of(obj) not in planned], objects)]
        )

    async def _add(self, resources: list[Obj]) -> None:
        present = set(map(ref_of, await self.session.existing(map(ref_of, resources))))
        self.resources += (obj for obj in resources if ref_of(obj) not in present)
        self.present += sorted(present)
        self.record.resources += map(ref_of, resources)

    def secret(self) -> Obj:
        return SECRET.new(SECRET_NAME, self.namespace, labels=PART_OF, data=encode_data(self.secrets))

    async def carry_out(self) -> None:
        session, client, record = self.session, self.session.client, self.record
        record.save(await session.existing([*self.offers, SECRET.ref(ARGOCD_SECRET, self.namespace)]))
        record.made += [ref_of(self.secret())] if self.secrets else []
        await record.store(client, SECRET.ref(INSTALL, self.namespace))
        if self.secrets:
            # A manager for each set of keys, so that a later step drops none of an earlier one's.
            await client.apply(self.secret(), manager=f"{MANAGER}-{digest(sorted(self.secrets), 8)}")
        for ref, offer in self.offers.items():
            if ref not in record.retired:
                await session.annotate(ref, ADOPT, offer)
        instances = [ref for ref in record.resources if ref.api_kind.kind == _INSTANCE]
        await self._hand_over_settings([ref for ref in record.resources if ref not in instances])
        for instance in instances:
            session.tell("Handing over the workloads")
            await self._create([instance])
            await rollover.roll_over(session, instance, record)
        await session.let_go(record.resources)
        await session.withdraw_offers(ref for ref in self.offers if ref.api_kind == CONFIG_MAP)

    async def _create(self, refs: list[Ref]) -> None:
        for resource in self.resources:
            if ref_of(resource) in refs:
                await self.session.client.apply(resource, manager=MANAGER)

    async def _hand_over_settings(self, refs: list[Ref]) -> None:
        session = self.session
        session.tell("Handing over the settings")
        await self._create(refs)
        present = list(map(ref_of, await session.existing(refs)))
        access = [ref for ref in present if ref.api_kind.kind in _ACCESS]
        # A repository that cannot be reached is no reason to stop: it could not be before either.
        await session.until_each(access, "to be written", lambda obj: Inventory.of(obj or {}).children)
        await session.until_ready(ref for ref in present if ref not in access)
        main = await session.client.get(CONFIG_MAP.ref(CM, self.namespace)) or {}
        if changes := _without_old_spellings(dig(main, "data", default={}), self.record.respelt):
            await session.client.patch(ref_of(main), {"data": changes}, manager=MANAGER)


async def propose(session: Session, namespace: str, *, workloads: bool) -> Proposal:
    objects = await live.read_install(session.client, namespace)
    staying = [obj for obj in objects if _stays(obj)]
    objects = [obj for obj in objects if obj not in staying]
    await require_detached(session.client, [obj for obj in objects if is_foreign(obj)])
    # In a thread, as checking a health script runs an event loop of its own.
    imported = await asyncio.to_thread(import_documents, objects, namespace)
    record = await Record.load(session.client, SECRET.ref(INSTALL, namespace)) or Record()
    adoption = _Adoption(session, namespace, record)
    await adoption.add_settings(imported, objects)
    if workloads:
        await adoption.add_workloads(imported, objects)
    wanted = canonical_json(adoption.resources)
    adoption.secrets = {key: text for key, text in imported.secrets.items() if key in wanted}

    others = [adoption.secret()] if adoption.secrets else []
    changes = await session.preview(adoption.resources, adoption.offers, others)
    leaving = [ref for ref in record.retired if ref not in adoption.offers]
    changes[:0] = [
        Change("delete", ref_of(obj)) for obj in await session.existing(leaving) if is_foreign(obj)
    ]
    changes += (Change("create", ref_of(obj)) for obj in others)
    notes = [Note(str(ref_of(obj)), "it stays as it is, and goes on working", lost=False) for obj in staying]
    notes += (note for note in imported.notes if note.lost and (workloads or not _is_of_workloads(note)))
    notes += (Note(str(ref), "it exists, and is used as it is", lost=False) for ref in adoption.present)
    next_step = "" if workloads else f" For its workloads, run `argosy adopt -n {namespace} --workloads`."
    return Proposal(
        [without_secrets(change, imported.concealed) for change in changes],
        notes,
        adoption.carry_out,
        f"Argosy holds {'' if workloads else 'the settings of '}the Argo CD in {namespace}.{next_step}",
        adoption.resources,
        record.resources,
    )


def _stays(obj: Obj) -> bool:
    """None of these needs Argosy to go on working, and a mistake in one would be an outage."""
    if ref_of(obj) == CONFIG_MAP.ref(NOTIFICATIONS_CM, ref_of(obj).namespace):
        return True
    is_cluster = labels_of(obj).get(TYPE_LABEL) == "cluster"
    return is_foreign(obj) and (is_cluster or ref_of(obj).api_kind in live.INGRESS_KINDS)


def _is_of_workloads(note: Note) -> bool:
    return not note.key.startswith(("Secret ", *CONFIG_MAPS))


def _is_part_of(source: str, key: str) -> bool:
    return source == key or source.startswith(f"{key}[")


def _without_old_spellings(data: dict[str, str], respelt: list[str]) -> dict[str, str | None]:
    """A merge patch. Left in place, they would hold again when their resource is deleted."""
    changes: dict[str, str | None] = {key: None for key in respelt if key in data}
    if WILDCARD_KEY in changes:
        entries = read_yaml(data[WILDCARD_KEY]) or {}
        patterns = {
            name: each for name, each in entries.items() if not Kinds.of_entry(name).own_key("health")
        }
        changes[WILDCARD_KEY] = write_yaml(patterns) if patterns else None
    return {key: text for key, text in changes.items() if text != data[key]}
