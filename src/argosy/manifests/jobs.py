"""An Application, and the work of rendering one of its sources."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from argosy.core.objects import Obj, dig
from argosy.manifests import SourceError
from argosy.manifests.apis import BUILT_IN, CLUSTER_SCOPED, DEFAULT_VERSION
from argosy.manifests.trees import Files, Tree

_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|([-*#$@!?0-9])|(\w+))", re.ASCII)


class Capabilities(NamedTuple):
    """What templates learn of a cluster."""

    version: str = DEFAULT_VERSION
    apis: tuple[str, ...] = BUILT_IN
    """As `group/version` and `group/version/Kind`."""
    cluster_scoped: frozenset[tuple[str, str]] = CLUSTER_SCOPED


@dataclass(frozen=True, eq=False)
class Application:
    name: str
    spec: Obj
    capabilities: Capabilities = field(default_factory=Capabilities)
    settings: Mapping[str, str] = field(default_factory=dict)
    """Those in argocd-cm of the Argo CD that runs it."""
    release: str = ""
    """The name of a Helm release for which the source gives none, if that is not the Application's."""
    revisions: tuple[str, ...] = ()
    """By source, what a live Argo CD has resolved its targetRevision to."""
    discovering: tuple[tuple[str, str | None], ...] = ()
    """The plugins that take a source without being named, each with its glob, or None if a command tells."""

    @property
    def sources(self) -> list[Obj]:
        return self.spec.get("sources") or [self.spec.get("source") or {}]

    @property
    def namespace(self) -> str:
        return str(dig(self.spec, "destination", "namespace", default=""))


@dataclass(frozen=True)
class Request:
    """One source of an Application, with its files at hand."""

    app: Application
    source: Obj
    tree: Tree
    folder: str
    lender: Callable[[str], Tree | None]
    """The files of the source that `$name` means."""

    def expanded(self, text: str) -> str:
        """With Argo CD's build variables filled in. Any other variable is empty."""
        return _VARIABLE.sub(lambda match: self._variables.get(match[match.lastindex or 0], ""), text)

    def capabilities(self, options: Obj) -> tuple[str, str]:
        """As the values of Helm's two flags."""
        given = str(options.get("kubeVersion") or self.app.capabilities.version)
        if not (version := re.match(r"\s*v?([0-9]+(?:\.[0-9]+)+)", given)):
            raise SourceError(f'"{given}" is not a version of Kubernetes', "write it like 1.33.0")
        return version[1], ",".join(options.get("apiVersions") or self.app.capabilities.apis)

    @cached_property
    def _variables(self) -> dict[str, str]:
        values = {
            "NAME": self.app.name,
            "NAMESPACE": self.app.namespace,
            "PROJECT_NAME": self.app.spec.get("project", ""),
            "REVISION": self.tree.revision,
            "REVISION_SHORT": self.tree.revision[:7],
            "REVISION_SHORT_8": self.tree.revision[:8],
            "SOURCE_REPO_URL": self.source["repoURL"],
            "SOURCE_PATH": self.source.get("path", ""),
            "SOURCE_TARGET_REVISION": self.source.get("targetRevision", ""),
        }
        return {"$": "$"} | {f"ARGOCD_APP_{name}": value for name, value in values.items()}


@dataclass(frozen=True)
class Job:
    """All that decides a source's objects. Equal jobs are run once."""

    program: str
    """Empty for plain manifests."""
    steps: tuple[tuple[str, ...], ...]
    """The arguments of each run. The last prints the manifests."""
    folder: str
    """Where it runs, among the files."""
    digests: tuple[str, ...]
    files: tuple[tuple[str, Files], ...] = field(compare=False)
    """By the folder that they are put in."""
    may_vary: bool = field(default=False, compare=False)
    """Whether two runs may give different objects."""

    @classmethod
    def of(
        cls,
        program: str,
        steps: list[list[str]],
        folder: str,
        files: Mapping[str, Files],
        *,
        may_vary: bool = False,
    ) -> "Job":
        digests = tuple(each.digest for each in files.values())
        return cls(program, tuple(map(tuple, steps)), folder, digests, tuple(files.items()), may_vary)
