import asyncio
from dataclasses import dataclass

from argosy.core.effects import Effect, EffectError
from argosy.engine.effects import EffectRunner
from argosy.kube.client import Client
from argosy.kube.connection import Connection
from argosy.kube.errors import KubeError


@dataclass(frozen=True)
class Request(Effect):
    method: str

    async def run(self):
        try:
            async with Client(Connection("https://127.0.0.1:1")) as client:
                await client.request(self.method, "/version")
        except KubeError as failed:
            raise EffectError(str(failed)) from None


def test_an_effect_writes_to_another_cluster_only_while_the_lease_holds():
    def lapsed():
        raise KubeError("the Lease has lapsed")

    async def error_of(effect):
        done = asyncio.Event()
        runner = EffectRunner(asyncio.create_task, lambda _: done.set())
        runner.check_lease = lapsed
        runner.outcome(effect)
        await done.wait()
        return runner.outcome(effect).error

    assert asyncio.run(error_of(Request("POST"))) == "the Lease has lapsed"
    assert "127.0.0.1:1" in asyncio.run(error_of(Request("GET")))
