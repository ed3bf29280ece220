"""The commands that the page offers beside a wait or a failure.

They are made from fields and never taken from a message, part of which any chart can write.
"""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from argosy.api.leader import OPERATOR_PODS
from argosy.api.status import ResourceStatus
from argosy.argocd.workloads import PART_OF
from argosy.core.marks import API_VERSION, is_paused
from argosy.core.objects import Obj, dig, ref_of
from argosy.core.selectors import Selector

if TYPE_CHECKING:
    from argosy.api.fleet.matrix import Cell


class Command(msgspec.Struct, frozen=True):
    purpose: str
    line: str


@dataclass(frozen=True)
class Commands:
    """For one context."""

    context: str = ""
    kubeconfig: Path | None = None

    def for_resource(self, status: ResourceStatus) -> list[Command]:
        api_kind, namespace, name = status.ref
        kind = api_kind.kind if api_kind.api_version == API_VERSION else f"{api_kind.kind}.{api_kind.group}"
        if is_paused(status.obj):
            return [Command("Resume", self._line("argosy resume", [kind, name], namespace))]
        if kind == "FleetComponent" and (steering := list(self._steering(status.obj))):
            return steering
        if status.state == "Ready" and not status.warning:
            return []
        if kind == "FleetComponent":
            return [self._fleet("See each cluster", status.obj, "status", revision="")]
        commands = [Command("See the details", self._line("argosy status", [kind, name], namespace))]
        if kind == "ArgoCDInstance" and status.reason.startswith(("Workload", "Pods")):
            pods = self._line("kubectl describe pods", [], namespace, "-l", str(Selector.of(PART_OF)))
            commands.append(Command("See its Pods", pods))
        if kind == "TargetCluster" and status.state == "Deleting":
            leave = self._line("argosy cluster leave", [name], namespace, "--force")
            commands.append(Command("If the cluster is gone for good", leave))
        return commands

    def for_operator(self) -> list[Command]:
        pods = self._line("kubectl describe pods", [], "", "-A", "-l", OPERATOR_PODS)
        return [Command("See the operator's Pods", pods)]

    def for_hotfix(self, component: Obj, hotfix: Obj) -> Iterator[Command]:
        name, phase = hotfix["name"], hotfix["phase"]
        in_spec = any(each["name"] == name for each in dig(component, "spec", "hotfixes", default=[]))

        def command(purpose: str, verb: str, *options: str) -> Command:
            return self._fleet(
                purpose, component, verb, "--hotfix", name, *options, revision=hotfix["edition"]
            )

        if phase == "AwaitingApproval":
            wave = hotfix["wave"]
            yield command(f"Approve hotfix {name} for wave {wave}", "approve", "--wave", wave)
        if phase in ("Halted", "RolledBack") and in_spec:
            yield command(f"Try hotfix {name} again", "retry")
        if phase == "Halted":
            yield command(f"Take hotfix {name} off", "rollback")

    def for_cell(self, status: ResourceStatus, cell: "Cell") -> list[Command]:
        """What holds up the rollout holds up the cell, so those commands come first."""
        obj, cluster = status.obj, cell.cluster
        if is_paused(obj):
            return self.for_resource(status)
        if cell.state == "Held":
            return [self._fleet("End the hold", obj, "hold", "--release", cluster=cluster)]
        if cell.state == "Skipped":
            return [self._fleet("Take it into the rollout again", obj, "skip", "--undo", cluster=cluster)]
        commands = self.for_resource(status) if cell.cause else []
        is_under_way = dig(obj, "status", "phase") not in ("Complete", "RollingBack", "RolledBack")
        if cell.is_problem and is_under_way:
            commands.append(self._fleet(f"Go on without {cluster}", obj, "skip", cluster=cluster))
        if cell.is_problem and not cell.last_known:
            commands.append(
                self._fleet("Hold it, to fix it by hand", obj, "hold", "--for", "1h", cluster=cluster)
            )
        return list(dict.fromkeys(commands))

    def _steering(self, obj: Obj) -> Iterator[Command]:
        status = obj.get("status", {})
        phase, wave = status.get("phase"), status.get("wave")
        failed = [each["cluster"] for each in status.get("problems", ()) if each["state"] == "Failed"]
        hotfixes = [command for each in status.get("hotfixes", ()) for command in self.for_hotfix(obj, each)]
        if status.get("observedGeneration") != obj["metadata"].get("generation"):
            return  # The revision may be about to change, and an action for it would be refused.
        if status.get("pendingRemovals"):
            yield self._fleet("Approve the removals", obj, "approve", "--removals")
        yield from hotfixes
        if phase == "AwaitingApproval" and wave:
            yield self._fleet(f"Approve wave {wave}", obj, "approve", "--wave", wave)
        elif phase == "Soaking":
            purpose = "End the soak, and approve the next manual wave if it has no approvers"
            yield self._fleet(purpose, obj, "approve", "--skip-soak")
        elif phase == "RolledBack":
            waits = any("waiting" in each for each in dig(status, "follow", "sources", default=()))
            yield self._fleet("Go on" if waits else "Roll it out again", obj, "retry")
        elif phase in ("Halted", "Failed") or (failed and not hotfixes and phase != "RollingBack"):
            yield self._fleet("Try again", obj, "retry")
            if previous := status.get("previousRevision"):
                yield self._fleet(f"Roll back to {previous}", obj, "rollback")
            if phase == "Halted" and len(failed) == 1:
                yield self._fleet(f"Go on without {failed[0]}", obj, "skip", cluster=failed[0])
        elif phase == "Progressing":
            yield self._fleet("Wait for it", obj, "status", "--wait")

    def _fleet(
        self, purpose: str, obj: Obj, verb: str, *options: str, cluster: str = "", revision: str | None = None
    ) -> Command:
        """By default it names the present revision, so that it is refused if another has come since."""
        ref = ref_of(obj)
        revision = dig(obj, "status", "revision") if revision is None else revision
        options += ("--revision", revision) if revision else ()
        names = [ref.name, cluster] if cluster else [ref.name]
        return Command(purpose, self._line(f"argosy fleet {verb}", names, ref.namespace, *options))

    def _line(self, program: str, names: list[str], namespace: str, *options: str) -> str:
        where = {"-n": namespace, "--context": self.context, "--kubeconfig": str(self.kubeconfig or "")}
        options += tuple(word for flag, value in where.items() if value for word in (flag, value))
        # Whoever registers a cluster by hand may give it a name that looks like an option.
        words = [*options, "--", *names] if any(n.startswith("-") for n in names) else [*names, *options]
        return f"{program} {shlex.join(words)}"
