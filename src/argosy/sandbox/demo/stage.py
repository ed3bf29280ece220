"""What the demo's steps work with."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources
from string import Template
from typing import NamedTuple

import yaml

from argosy.core.objects import Obj, Ref, dig, ref_of
from argosy.core.status import condition_of, is_ready
from argosy.kube.client import Client
from argosy.sandbox import SandboxError
from argosy.sandbox.folder import Folder
from argosy.sandbox.git import GitServer
from argosy.sandbox.waiting import PATIENCE


class Tip(NamedTuple):
    """Something to try next."""

    purpose: str
    commands: list[str]


def demo_file(name: str, **values: str) -> str:
    """A file of this package, with its `$placeholders` filled in."""
    return Template((resources.files(__package__) / name).read_text(encoding="utf-8")).substitute(values)


@dataclass(frozen=True)
class Stage:
    hub: Client
    folder: Folder
    git: GitServer
    report: Callable[[str], None]

    async def apply(self, text: str) -> list[Ref]:
        return [ref_of(await self.hub.apply(obj)) for obj in yaml.safe_load_all(text)]

    async def until_ready(self, *refs: Ref) -> None:
        await self.until("ready", is_ready, *refs)

    async def until(self, state: str, has_come: Callable[[Obj | None], bool], *refs: Ref) -> None:
        """Wait for each resource in turn, and show what it says meanwhile."""
        for ref in refs:
            deadline = time.monotonic() + 2 * PATIENCE
            shown = ""
            while not has_come(obj := await self.hub.get(ref)):
                message = dig(condition_of(obj, "Ready"), "message", default="")
                if time.monotonic() > deadline:
                    raise SandboxError(f"{ref} is not {state}: {message}; the logs are in {self.folder.logs}")
                is_news = dig(obj, "status", "observedGeneration") == dig(obj, "metadata", "generation")
                if is_news and message != shown:
                    self.report(f"  {ref}: {message}")
                    shown = message
                await asyncio.sleep(0.5)
            why = "" if is_ready(obj) else f": {dig(condition_of(obj, 'Ready'), 'message')}"
            self.report(f"  {ref} is {state}{why}")
