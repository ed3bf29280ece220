"""The parts of an ArgoCDConfig that shape Argo CD's page."""

from typing import Literal

from pydantic import Field

from argosy.core.fields import LabelKey, Line
from argosy.core.model import Model
from argosy.core.objects import Obj
from argosy.settings.model.common import Count, ListItem, WebUrl, Word

Platform = Literal[
    "darwin-amd64",
    "darwin-arm64",
    "linux-amd64",
    "linux-arm64",
    "linux-ppc64le",
    "linux-s390x",
    "windows-amd64",
]


class Banner(Model):
    """A notice on every page."""

    content: str | None = None
    """Its text."""
    url: WebUrl | None = None
    """Where it leads."""
    permanent: bool | None = None
    """Users cannot close it."""
    position: Literal["top", "bottom", "both"] | None = None
    """Where it is."""


class StatusBadge(Model):
    """Images that show an application's state to anyone, without signing in."""

    enabled: bool | None = None
    """Whether they are served."""
    url: WebUrl | None = None
    """Their address, if it is not Argo CD's own."""


class Help(Model):
    """Where users get help."""

    chat_url: Line | None = Field(default=None, alias="chatURL")
    """The support chat."""
    chat_text: Line | None = None
    """The text of its button."""
    downloads: dict[Platform, Line] = {}
    """Where the `argocd` command is, by platform, such as linux-arm64."""


class Analytics(Model):
    """Google Analytics."""

    tracking_id: Line | None = Field(default=None, alias="trackingID")
    """The property's ID."""
    anonymize_users: bool | None = None
    """Send a hash in place of the user's name."""


class Ui(Model):
    """Argo CD's page."""

    banner: Banner | None = None
    """A notice on every page."""
    css_url: Line | None = Field(default=None, alias="cssURL")
    """A style sheet of your own."""
    status_badge: StatusBadge | None = None
    """Images that show an application's state."""
    help: Help | None = None
    """Where users get help."""
    analytics: Analytics | None = None
    """Google Analytics."""
    max_pod_logs: Count | None = None
    """Of how many Pods it shows the logs at once."""
    node_labels: list[LabelKey] | None = None
    """Labels that it shows on nodes. Needs Argo CD 3.1."""


class Link(Model):
    """A link to another system."""

    title: Line
    """Its text."""
    url: Line
    """Its address, as a Go template."""
    description: Line | None = None
    """Its help text."""
    icon_class: Line | None = Field(default=None, alias="icon.class")
    """A Font Awesome class."""
    condition: str | None = Field(default=None, alias="if")
    """An expression that says where it is shown."""


class Links(Model):
    """Links to other systems."""

    application: list[Link] | None = None
    """On applications."""
    project: list[Link] | None = None
    """On projects."""
    resource: list[Link] | None = None
    """On an application's objects."""


class Terminal(Model):
    """A terminal into Pods, for those whom rbac allows exec."""

    enabled: bool | None = None
    """Whether it is offered."""
    shells: list[ListItem] | None = None
    """The shells to try, in order."""


class Extension(Model):
    """A service to which the server passes requests of a page extension."""

    name: Word
    """Its name in the path /extensions/<name>."""
    backend: Obj
    """Its services and timeouts, as Argo CD documents them."""
