"""Steering a rollout. An action returns its confirmation; the operator carries it out."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from argosy.api.discovery import find
from argosy.api.errors import Refused
from argosy.api.fleet.history import History
from argosy.api.fleet.matrix import rollout_state
from argosy.api.fleet.names import find_component
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import Blocked
from argosy.core.marks import is_paused
from argosy.core.objects import ApiKind, Obj, Ref, dig, is_deleting, ref_of
from argosy.core.parsing import parse
from argosy.fleet.components.actions import rules
from argosy.fleet.components.actions.builder import ActionBuilder, Order
from argosy.fleet.components.actions.model import Author, RolloutAction
from argosy.fleet.components.hotfixes.orders import HotfixActionBuilder
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.state import ActionRecord, State, Verdict
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, NotServed

_TRIES = 10
_POLL_SECONDS = 0.1
_SIGHTING_SECONDS = 3
_VERDICT_SECONDS = 15
_WHO_AM_I = ApiKind("authentication.k8s.io/v1", "SelfSubjectReview")
_Build = Callable[[ActionBuilder], Order]


class _NoActions(Exception):
    """RolloutActions do not work for this user, or on this hub. The text says why."""


@dataclass(frozen=True)
class Rollout:
    """The rollout of one FleetComponent on a live hub."""

    client: Client
    component: str
    namespace: str | None = None
    revision: str | None = None
    """The one that was reviewed: its name, its hash or its version. Any other is refused."""
    reason: str = ""
    hotfix: str | None = None
    """The one that `approve`, `retry` and `rollback` are for. `revision` is then its edition."""

    async def approve(
        self, *, wave: str | None = None, removals: bool = False, skip_soak: bool = False
    ) -> str:
        return await self._submit(
            lambda b: b.approve(
                wave=wave, removals=removals, skip_soak=skip_soak, reviewed=bool(self.revision)
            )
        )

    async def retry(self) -> str:
        return await self._submit(lambda builder: builder.retry())

    async def rollback(self) -> str:
        return await self._submit(lambda builder: builder.rollback())

    async def rollback_to(self, revision: str) -> str:
        """By its name, serial number, hash or version in the component's history."""
        record = (await History.read(self.client, self.component, self.namespace)).named(revision)
        return await self._submit(lambda builder: builder.rollback_to(record))

    async def skip(self, cluster: str, *, undo: bool = False) -> str:
        return await self._submit(lambda builder: builder.skip(cluster, undo=undo))

    async def hold(self, cluster: str, seconds: int) -> str:
        """0 seconds release the cluster."""
        return await self._submit(lambda builder: builder.hold(cluster, seconds))

    async def _submit(self, build: _Build) -> str:
        obj = await find_component(self.client, self.component, self.namespace)
        state = await self._state_of(obj)
        name = state.rollout.revision
        heading = f"{ref_of(obj)}: revision {name}, version {state.revision(name).version}"
        if self.hotfix and (hotfix := state.hotfix(self.hotfix)):
            heading = f"{ref_of(obj)}: hotfix {hotfix.edition}"
        try:
            lines = await self._create_actions(obj, state, build)
        except _NoActions as why:
            try:
                lines = [await self._annotate(ref_of(obj), name, build)]
            except Refused as refusal:
                raise Refused(f"{refusal} ({why})") from None
            lines.append(f"It is an annotation, without your name or a reason: {why}")
        return "\n".join([heading, *lines])

    async def _create_actions(self, obj: Obj, state: State, build: _Build) -> list[str]:
        _, order = self._order(obj, state, build, await self._author())
        notes = [order.confirmation]
        for action in order.actions:
            try:
                ref = ref_of(created := await self.client.create(manifest_of(action, ref_of(obj))))
            except ApiError as refusal:
                if refusal.code == 403 or isinstance(refusal, NotServed):
                    raise _NoActions("you cannot create RolloutActions here") from None
                raise
            # The first release, which leads for a while during an upgrade, stores no `began_at`.
            if not state.rollout.began_at and await self._withdraw_if_unseen(created):
                raise _NoActions("no operator that knows RolloutActions is at work")
            status = {} if is_paused(obj) else await self._status_with("outcome", ref, _VERDICT_SECONDS)
            if is_paused(obj):
                notes.append(f"The component is paused, so {ref} waits for `argosy resume`")
            elif not status:
                notes.append(f"The operator has not taken it yet; {ref} will say what becomes of it")
            elif (verdict := msgspec.convert(status, Verdict)).outcome != "Accepted":
                raise (_NoActions if verdict.outcome == "Unverified" else Refused)(verdict.detail)
            elif verdict.detail:
                notes.append(verdict.detail)
        return notes

    async def _author(self) -> Author:
        review = await self.client.request("POST", await self.client.path(_WHO_AM_I), _WHO_AM_I.new(""))
        user = review["status"]["userInfo"]
        return Author.model_construct(user=user["username"], groups=user.get("groups", []))

    async def _status_with(self, field: str, action: Ref, seconds: float) -> Obj:
        """Empty if the operator is away, or if this user may create actions and not read them."""
        with suppress(TimeoutError, ApiError):
            async with asyncio.timeout(seconds):
                while field not in (status := dig(await self.client.get(action), "status", default={})):  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_SECONDS)
                return dict(status)
        return {}

    async def _withdraw_if_unseen(self, action: Obj) -> bool:
        with suppress(ApiError):
            if not await self._status_with("conditions", ref_of(action), _SIGHTING_SECONDS):
                await self.client.delete(
                    ref_of(action), resource_version=action["metadata"]["resourceVersion"]
                )
                return True
        return False

    async def _annotate(self, ref: Ref, revision: str, build: _Build) -> str:
        for _ in range(_TRIES):
            obj = await find(self.client, ref.api_kind, ref.name, ref.namespace)
            builder, order = self._order(obj, await self._state_of(obj), build, None, revision)
            lock = {"resourceVersion": obj["metadata"]["resourceVersion"]}
            try:
                await self.client.patch(
                    ref, {"metadata": lock | {"annotations": builder.as_annotations(order)}}
                )
            except ApiError as refusal:
                if refusal.code != 409:
                    raise
                await asyncio.sleep(_POLL_SECONDS)
            else:
                return order.confirmation
        raise Refused(f"{ref} keeps changing; try again")

    async def _state_of(self, obj: Obj) -> State:
        ref = ref_of(obj)
        state = rollout_state(obj, await self.client.get(APPLICATION_SET.ref(ref.name, ref.namespace)))
        if not state.rollout.revision:
            raise Refused("its rollout has not begun; see `argosy fleet status`")
        return state

    def _order(
        self, obj: Obj, state: State, build: _Build, by: Author | None, revision: str | None = None
    ) -> tuple[ActionBuilder, Order]:
        try:
            component = parse(FleetComponent, obj)
            given = component, state, datetime.now(UTC), by, self.reason
            builder = (
                ActionBuilder(*given) if self.hotfix is None else HotfixActionBuilder(*given, self.hotfix)
            )
            if reviewed := revision or self.revision:
                builder.rules.require_current(reviewed)
            order = build(builder)
        except (Blocked, rules.Refused) as refusal:
            raise Refused(refusal.args[0]) from None
        behind = not state.rolls_out(component.spec)
        bound = any(action.action not in rules.OUTLAST_REVISIONS for action in order.actions)
        if bound and self.hotfix is None and (behind or is_deleting(obj)):
            raise Refused(
                "its latest spec is not being rolled out yet; see `argosy fleet status`, then try again"
            )
        return builder, order


def manifest_of(action: ActionRecord, component: Ref) -> Obj:
    spec = msgspec.to_builtins(msgspec.structs.replace(action, user="", groups=(), time=""))
    spec |= {"component": component.name, "by": {"user": action.user, "groups": list(action.groups)}}
    metadata = {
        "generateName": f"{component.name}-{action.action.lower()}-",
        "namespace": component.namespace,
    }
    return RolloutAction.api_kind().new("", spec=spec) | {"metadata": metadata}
