"""The files of a new tenants repository, and the resources in them that start a cluster."""

from dataclasses import dataclass
from importlib import resources
from string import Template

from argosy.core.objects import Obj
from argosy.files.loader import load_text
from argosy.files.writer import to_yaml
from argosy.tenancy.repository.layout import CHART, DELIVERY, DELIVERY_TEMPLATE, PLATFORM, TEAMS

_AS_THEY_ARE = {
    "README.md": "README.md",
    ".github/workflows/validate.yaml": "workflow.yaml",
    f"{CHART}/Chart.yaml": "Chart.yaml",
    f"{CHART}/values.yaml": "values.yaml",
    f"{CHART}/templates/resources.yaml": "resources.tpl",
    "examples/hello/hello.yaml": "hello.yaml",
}
_PLATFORM_FILES = ("platform.yaml", "argocd.yaml", "app-of-apps.yaml", "root.yaml")


@dataclass(frozen=True)
class Scaffold:
    repo_url: str
    cluster: str
    revision: str = "HEAD"
    delivery_folder: str = DELIVERY

    @property
    def teams_folder(self) -> str:
        return f"{CHART}/{TEAMS}/{self.cluster}"

    @property
    def platform_folder(self) -> str:
        return f"{PLATFORM}/{self.cluster}"

    @property
    def example_team(self) -> str:
        return f"{self.teams_folder}/example.yaml"

    def files(self) -> dict[str, str]:
        """Their text, by their path in the repository."""
        return {
            **{path: _template(name) for path, name in _AS_THEY_ARE.items()},
            **self.delivery_files(),
            self.example_team: self._filled("team.yaml"),
            **{f"{self.platform_folder}/{name}": self._filled(name) for name in _PLATFORM_FILES},
        }

    def delivery_files(self) -> dict[str, str]:
        return {
            f"{self.delivery_folder}/Chart.yaml": _template("delivery/Chart.yaml"),
            f"{self.delivery_folder}/{DELIVERY_TEMPLATE}": _template("delivery/objects.tpl"),
        }

    def platform(self) -> Obj:
        """The Platform, which makes the two roots privileged. It must be there before them."""
        return self._resource("platform.yaml")

    def instance(self) -> Obj:
        return self._resource("argocd.yaml")

    def tenants_root(self) -> Obj:
        return self._resource("app-of-apps.yaml")

    def platform_root(self) -> Obj:
        """It syncs the three above, and whatever else is put beside them."""
        return self._resource("root.yaml")

    def _resource(self, name: str) -> Obj:
        return load_text(self._filled(name)).documents[0].obj

    def _filled(self, name: str) -> str:
        values = {
            "repo_url": self.repo_url,
            "cluster": self.cluster,
            "revision": self.revision,
            "delivery_path": self.delivery_folder,
            "platform_path": self.platform_folder,
        }
        scalars = {key: to_yaml([text]).removeprefix("- ").rstrip() for key, text in values.items()}
        return Template(_template(name)).substitute(scalars)


def _template(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")
