"""The steps of one pass, and what went wrong with them."""

from collections.abc import Awaitable

from argosy.core.findings import Blocked, Finding
from argosy.core.objects import Ref
from argosy.core.plan import Plan
from argosy.engine.applier import Applier
from argosy.engine.live_world import LiveWorld
from argosy.engine.refusals import explain, is_passing
from argosy.kube.errors import KubeError


class Execution:
    def __init__(self, world: LiveWorld, applier: Applier, *, patient: bool) -> None:
        """While `patient`, a failure that may pass is raised, to be retried without troubling the status."""
        self.applier = applier
        self.findings: list[Finding] = []
        self.should_retry = False
        self.complete = True
        """Whether every step went through that later ones rely on."""
        self._world = world
        self._patient = patient

    async def attempt(self, verb: str, ref: Ref, step: Awaitable[object]) -> bool:
        try:
            await step
        except Blocked as blocked:
            self.findings += blocked.findings
        except KubeError as failed:
            if self._patient and is_passing(failed):
                raise
            self.findings.append(explain(failed, verb, ref, self._world.cache.watch(ref.api_kind).api))
            self.should_retry = True
        else:
            return True
        return False

    async def patch_and_edit(self, plan: Plan, manager: str) -> None:
        for patch in plan.patches:
            self.complete &= await self.attempt("patch", patch.ref, self.applier.patch(patch, manager))
        for edit in plan.edits:
            self.complete &= await self.attempt("edit", edit.ref, self.applier.edit(edit))
