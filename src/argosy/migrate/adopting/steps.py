"""What the steps of an adoption share."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from argosy.core.marks import ADOPT, OWNER_LABEL
from argosy.core.objects import Obj, Ref, annotations_of, dig, labels_of, ref_of
from argosy.core.status import condition_of, is_ready
from argosy.files.documents import Document, Loaded, Place
from argosy.kube.client import Client
from argosy.kube.errors import ApiError
from argosy.migrate.importing.drafts import Note
from argosy.migrate.importing.importer import MigrationError
from argosy.migrate.importing.secrets import is_secret, replaced
from argosy.offline.rendering import HIDDEN
from argosy.platform.model import Platform
from argosy.preview.changes import Change
from argosy.preview.comparison import compare

MANAGER = "argosy-adopt"
_POLL_SECONDS = 0.5
_NO_FIELD: Obj = {"f:spec": {}}
"""With no manager at all, the API server would make one up for every field."""


@dataclass(frozen=True)
class Session:
    client: Client
    timeout: float
    """For each wait."""
    tell: Callable[[str], None]

    async def until(self, what: str, obstacle: Callable[[], Awaitable[str | None]]) -> None:
        deadline = asyncio.get_running_loop().time() + self.timeout
        while why := await obstacle():
            if asyncio.get_running_loop().time() > deadline:
                remedy = "run the same command to go on, or add --undo to go back"
                raise MigrationError(f"waited {self.timeout:g} s for {what} ({why}); {remedy}")
            await asyncio.sleep(_POLL_SECONDS)

    async def until_each(self, refs: Iterable[Ref], what: str, holds: Callable[[Obj | None], object]) -> None:
        for ref in refs:

            async def obstacle(ref: Ref = ref) -> str | None:
                obj = await self.client.get(ref)
                told = dig(condition_of(obj, "Ready"), "message", default="is the operator running?")
                return None if holds(obj) else str(told)

            await self.until(f"{ref} {what}", obstacle)

    async def until_ready(self, refs: Iterable[Ref]) -> None:
        await self.until_each(refs, "to be ready", is_ready)

    async def existing(self, refs: Iterable[Ref]) -> list[Obj]:
        return [
            obj for ref in refs if await self.client.api(ref.api_kind) and (obj := await self.client.get(ref))
        ]

    async def annotate(self, ref: Ref, key: str, value: str | None) -> None:
        await self.client.patch(ref, {"metadata": {"annotations": {key: value}}}, manager=MANAGER)

    async def let_go(self, refs: Iterable[Ref]) -> None:
        """While MANAGER holds a field, no server-side apply of a file can take it away."""
        for ref in refs:
            await self.until(f"{ref} to be left to its files", partial(self._let_go, ref))

    async def _let_go(self, ref: Ref) -> str | None:
        metadata = dig(await self.client.get(ref), "metadata", default={})
        before = metadata.get("managedFields", [])
        after = [each | {"fieldsV1": _NO_FIELD} if each["manager"] == MANAGER else each for each in before]
        if after == before:
            return None
        patch = {"metadata": {"resourceVersion": metadata["resourceVersion"], "managedFields": after}}
        return await unless_changed(self.client.patch(ref, patch, manager=MANAGER))

    async def withdraw_offers(self, refs: Iterable[Ref]) -> None:
        """An offer that stayed would let the next claimant take the object."""
        for obj in await self.existing(refs):
            if ADOPT in annotations_of(obj):
                await self.annotate(ref_of(obj), ADOPT, None)

    async def preview(
        self, resources: list[Obj], offers: Mapping[Ref, str], others: Iterable[Obj] = ()
    ) -> list[Change]:
        """What the operator would do. Raises unless it would take all of it."""
        if not await self.client.api(Platform.api_kind()):
            raise MigrationError("Argosy is not installed here; run `argosy install` first")
        offered = (
            ref.api_kind.new(ref.name, ref.namespace, annotations={ADOPT: v}) for ref, v in offers.items()
        )
        documents = [Document(obj, str(ref_of(obj)), Place(0)) for obj in (*resources, *offered, *others)]
        comparison = await compare(self.client, Loaded(documents), self.client.connection.namespace)
        if blocking := [str(each) for each in comparison.problems if each.finding.blocks]:
            raise MigrationError(
                "\n  ".join(["nothing was changed, since the operator would refuse:", *blocking])
            )
        return comparison.changes


@dataclass(frozen=True)
class Proposal:
    """What a step would do, to be shown before it is carried out."""

    changes: list[Change]
    notes: list[Note]
    carry_out: Callable[[], Awaitable[None]]
    outcome: str
    resources: Sequence[Obj] = ()
    """Those that it applies. With `earlier`, they are what `--output-dir` writes."""
    earlier: Sequence[Ref] = ()
    """Those that are adopted already."""


async def unless_changed(write: Awaitable[object]) -> str | None:
    try:
        await write
    except ApiError as refusal:
        if refusal.code != 409:
            raise
        return "it keeps changing"
    return None


def is_foreign(obj: Obj) -> bool:
    return OWNER_LABEL not in labels_of(obj)


def without_secrets(change: Change, concealed: Collection[str]) -> Change:
    """The old objects may hold secrets in the open."""

    def hidden(name: str, value: Any) -> Any:
        is_known = isinstance(value, str) and any(each in value for each in concealed)
        return HIDDEN if is_known or is_secret(name, value) else value

    return replace(change, before=replaced(change.before, hidden))
