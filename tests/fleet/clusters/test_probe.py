"""Servers that are not Kubernetes. tests/e2e/test_connections.py has the real one."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from argosy.core.effects import Outcome, outcome_of
from argosy.fleet.clusters.account import Account
from argosy.fleet.clusters.effects import Health, Probe, Revoke
from argosy.kube.connection import Connection

PAGE = "<html><h1>Blocked</h1></html>"


def outcome_at(status, body, effect_of, token=None):
    async def answer(_):
        return web.Response(status=status, text=body)

    async def scenario():
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", answer)
        async with Server(app) as server:
            return await outcome_of(effect_of(Connection(f"http://{server.host}:{server.port}", token=token)))

    return asyncio.run(scenario())


@pytest.mark.parametrize(
    ("status", "body", "token"),
    [
        (403, PAGE, "secret"),
        (403, '{"message": "Forbidden"}', None),
        (401, PAGE, None),
        (404, PAGE, "secret"),
        (302, "", "secret"),
        (200, PAGE, "secret"),
        (200, '{"gitVersion": "unknown"}', "secret"),
    ],
)
@pytest.mark.parametrize(
    "effect_of", [Probe, lambda caller: Revoke((caller,), Account("argosy", "kube-system", ()))]
)
def test_another_servers_answer_proves_no_cluster_and_no_revocation(effect_of, status, body, token):
    outcome = outcome_at(status, body, effect_of, token)
    assert outcome.value is None
    assert "as a Kubernetes API server" in outcome.error


def test_a_gateways_401_counts_against_the_credentials_that_were_sent():
    assert outcome_at(401, "Unauthorized", Probe, "secret") == Outcome(Health(rejected=True))
