"""The demo, from an empty sandbox to a team's app and a rollout. Running it again changes nothing."""

from collections.abc import Callable

from argosy.kube.client import Client
from argosy.sandbox.demo.fleet import roll_out
from argosy.sandbox.demo.instance import start_argocd
from argosy.sandbox.demo.stage import Stage, Tip
from argosy.sandbox.demo.team import await_delivery, onboard_team
from argosy.sandbox.folder import Folder
from argosy.sandbox.git import GitServer
from argosy.sandbox.lifecycle import Summary

STEPS = (start_argocd, onboard_team, roll_out, await_delivery)


async def run_demo(hub: Client, folder: Folder, summary: Summary, report: Callable[[str], None]) -> list[Tip]:
    stage = Stage(hub, folder, GitServer(folder, summary.git_port), report)
    return [tip for step in STEPS for tip in await step(stage)]
