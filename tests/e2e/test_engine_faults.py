"""The operator dies, loses the lead or loses its API server, and nothing is lost with it."""

import asyncio
import os
import signal
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web

from argosy.core import marks
from argosy.core.apikinds import NAMESPACE
from argosy.engine.webhook.certificate import Certificate
from argosy.kube.errors import Unreachable
from tests.support.eventually import eventually
from tests.support.proxy import is_write, refusal, running_proxy
from tests.support.teams import children_of, settle, xargoapp, xnamespace

pytestmark = pytest.mark.sandbox(pods=False, operator=False)

_VOLATILE = {
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "managedFields",
    "generation",
    "lastTransitionTime",
}


@pytest.fixture(autouse=True)
def no_operator_left(sandbox, cluster):
    cluster.create_namespace("argocd")
    yield
    for operator in sandbox.operators:
        operator.kill()
    cluster.delete("Lease", marks.OPERATOR_NAME, marks.SYSTEM_NAMESPACE)


def essence(value):
    if isinstance(value, dict):
        return {key: essence(member) for key, member in value.items() if key not in _VOLATILE}
    return [essence(item) for item in value] if isinstance(value, list) else value


def state_of(cluster, team):
    name = team[0]["metadata"]["name"]
    resources = [cluster.get(resource["kind"], name) for resource in team]
    kept = [cluster.list(kind, name) for kind in ("RoleBinding", "ResourceQuota", "NetworkPolicy")]
    children = [child for resource in team for child in children_of(cluster, resource)]
    objects = [cluster.get("Namespace", name), *children, *(obj for objects in kept for obj in objects)]
    return essence([resources, [{**obj, "status": None} for obj in objects if obj]])


def is_leading(operator):
    return "argosy_leader 1.0" in operator.metrics()


class Assassin:
    """Kills each operator as soon as the API server has taken its first write."""

    def __init__(self, sandbox, proxy):
        self.kills = 0
        self._sandbox = sandbox
        self._proxy = proxy
        self._struck = threading.Event()
        self._armed = False
        proxy.handle = self._handle

    async def _handle(self, request, forward):
        if not is_write(request):
            return await forward(request)
        if not self._armed:
            return refusal(503, "ServiceUnavailable")
        self._armed = False
        answer = await forward(request)
        os.kill(self._sandbox.operator.pid, signal.SIGKILL)
        self._struck.set()
        return answer

    def until(self, reached):
        while not reached():
            assert self.kills < 60, "the operator makes no headway"
            self._sandbox.hub.delete("Lease", marks.OPERATOR_NAME, marks.SYSTEM_NAMESPACE)
            self._struck.clear()
            self._armed = True
            self._sandbox.start_operator(server=self._proxy.url, wait=False)
            assert self._struck.wait(120), "the operator has nothing more to write, but the state differs"
            self.kills += 1


def test_an_operator_killed_after_each_of_its_writes_ends_in_the_same_state(sandbox, cluster):
    team = [xnamespace("victim", roles={"developers": "edit", "auditors": "view"}), xargoapp("victim")]

    def remove_team():
        for resource in reversed(team):
            cluster.delete(resource["kind"], "victim", wait=False)

    sandbox.start_operator()
    for resource in team:
        settle(cluster, *cluster.apply(resource))
    created = state_of(cluster, team)
    remove_team()
    eventually(lambda: not any(cluster.get(resource["kind"], "victim") for resource in team))
    deleted = state_of(cluster, team)
    sandbox.operator.stop()
    cluster.delete("Namespace", "victim")
    cluster.delete("ValidatingWebhookConfiguration", marks.OPERATOR_NAME)
    eventually(lambda: cluster.apply(team))

    with running_proxy(cluster) as proxy:
        assassin = Assassin(sandbox, proxy)
        assassin.until(lambda: state_of(cluster, team) == created)
        assert assassin.kills > len(created[1]) / 2
        remove_team()
        assassin.until(lambda: state_of(cluster, team) == deleted)


def test_of_two_operators_one_works_and_the_other_takes_over(sandbox, cluster):
    first = sandbox.start_operator("--lease-seconds=6")
    second = sandbox.start_operator("--lease-seconds=6")
    cluster.apply(xnamespace("under-first"))
    cluster.wait_ready("XNamespace", "under-first")
    assert is_leading(first)
    assert not is_leading(second)
    assert "argosy_writes_total 0.0" in second.metrics()
    assert 'argosy_admissions_total{kind="XNamespace",result="allowed"}' in second.metrics()

    first.kill()
    cluster.apply(xnamespace("under-second"))
    cluster.wait_ready("XNamespace", "under-second")
    assert is_leading(second)


def test_a_leader_frozen_past_its_lease_exits_without_a_write(sandbox, cluster):
    with running_proxy(cluster) as proxy:
        frozen = sandbox.start_operator("--lease-seconds=4", server=proxy.url)
        cluster.apply(xnamespace("frozen"))
        cluster.wait_ready("XNamespace", "frozen")
        successor = sandbox.start_operator("--lease-seconds=6")
        os.kill(frozen.pid, signal.SIGSTOP)
        eventually(lambda: is_leading(successor))
        # The API server may still hold a connection to the frozen replica's webhook.
        eventually(lambda: cluster.apply(xnamespace("frozen", roles={"newcomers": "view"})))
        cluster.wait_ready("XNamespace", "frozen")

        late_writes = []
        proxy.handle = lambda request, forward: (
            (is_write(request) and late_writes.append(request.path)) or forward(request)
        )
        os.kill(frozen.pid, signal.SIGCONT)
        eventually(lambda: not frozen.running)
    assert (frozen.exit_code, late_writes) == (1, [])
    assert "took the lead" in frozen.log()


def test_the_operator_outlives_its_api_server_and_being_throttled(sandbox, cluster):
    with running_proxy(cluster) as proxy:
        operator = sandbox.start_operator(server=proxy.url)
        refusals = [refusal(429, "TooManyRequests") for _ in range(5)] + [
            refusal(500, "InternalError") for _ in range(2)
        ]

        async def refuse_at_first(request, forward):
            return refusals.pop() if refusals and is_write(request) else await forward(request)

        proxy.handle = refuse_at_first
        cluster.restart_api_server()
        eventually(lambda: cluster.apply(xnamespace("patient")))
        cluster.wait_ready("XNamespace", "patient")
        assert refusals == []
        assert operator.running


def test_a_kind_that_cannot_be_listed_holds_up_only_those_that_need_it(sandbox, cluster):
    async def fail_projects(request, forward):
        return (
            refusal(503, "ServiceUnavailable") if "/appprojects" in request.path else await forward(request)
        )

    with running_proxy(cluster) as proxy:
        passing_on, proxy.handle = proxy.handle, fail_projects
        sandbox.start_operator(server=proxy.url)
        cluster.apply(xnamespace("unhindered"), xargoapp("unhindered"))
        cluster.wait_ready("XNamespace", "unhindered")
        assert (
            "AppProject"
            in cluster.wait_condition("XArgoApp", "unhindered", reason="RequestFailed")["message"]
        )
        proxy.handle = passing_on
        cluster.wait_for("Application", "unhindered", "argocd")


def test_a_watch_that_has_gone_silent_is_given_up(sandbox, cluster):
    async def hang(request, forward):
        if "watch" not in request.query:
            return await forward(request)
        await web.StreamResponse().prepare(request)
        return await asyncio.Future()

    async def follow(client):
        return [event async for event in client.watch(NAMESPACE, "1", seconds=1)]

    with running_proxy(cluster) as proxy:
        proxy.handle = hang
        client = sandbox.open_client(replace(cluster.connection, server=proxy.url))
        with pytest.raises(Unreachable, match="did not answer"):
            cluster.run(follow(client))


def test_the_certificate_is_made_once_and_renewed_before_its_end(sandbox, cluster):
    def stored():
        return Certificate.stored_in(cluster.get("Secret", marks.WEBHOOK_SECRET, marks.SYSTEM_NAMESPACE))

    sandbox.start_operator()
    first = stored()
    sandbox.restart_operator()
    assert stored() == first

    now = datetime.now(UTC)
    host = f"{marks.WEBHOOK_SERVICE}.{marks.SYSTEM_NAMESPACE}.svc"
    ageing = Certificate.issue(host, now - timedelta(days=300), first)
    cluster.patch("Secret", marks.WEBHOOK_SECRET, marks.SYSTEM_NAMESPACE, patch={"data": ageing.data()})
    renewed = eventually(lambda: stored().expiry > now + timedelta(days=360) and stored())
    assert renewed != first
    assert ageing.pem in renewed.bundle
    eventually(lambda: cluster.apply(xnamespace("certified"), dry_run=True))
