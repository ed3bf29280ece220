"""The five settings kinds, and the fold that writes what they share."""

from functools import partial

from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.kind import Column, Fold, Kind
from argosy.instances.model import ArgoCDInstance
from argosy.settings import health
from argosy.settings.config.planner import plan_config
from argosy.settings.fold import plan_settings
from argosy.settings.membership import plan_member, tear_down_member
from argosy.settings.model import (
    ArgoCDConfig,
    ConfigManagementPlugin,
    CustomHealthCheck,
    Repository,
    RepositoryCredentials,
)
from argosy.settings.model.common import SettingsStatus
from argosy.settings.plugins.checks import check_plugin
from argosy.settings.plugins.planner import plan_plugin
from argosy.settings.repositories.planner import check_access, plan_access

_TYPE = Column("Type", ".spec.type")
_COMPATIBLE = Column("Compatible", '.status.conditions[?(@.type=="Compatible")].status')
_REACHABLE = Column("Reachable", '.status.conditions[?(@.type=="Reachable")].reason')

REPOSITORY = Kind(
    Repository,
    "repositories",
    namespaced=True,
    planner=plan_access,
    check=check_access,
    makes=(SECRET,),
    status=SettingsStatus,
    columns=(_TYPE, Column("URL", ".spec.url"), _REACHABLE, Column("Project", ".spec.project", wide=True)),
    short_names=("repo",),
)
REPOSITORY_CREDENTIALS = Kind(
    RepositoryCredentials,
    "repositorycredentials",
    namespaced=True,
    planner=plan_access,
    check=check_access,
    makes=(SECRET,),
    status=SettingsStatus,
    columns=(_TYPE, Column("Prefix", ".spec.urlPrefix")),
    short_names=("repocreds",),
)
CUSTOM_HEALTH_CHECK = Kind(
    CustomHealthCheck,
    "customhealthchecks",
    namespaced=True,
    planner=partial(plan_member, health.CONTRIBUTOR),
    teardown=tear_down_member,
    status=SettingsStatus,
    columns=(Column("Group", ".spec.group"), Column("Kind", ".spec.kind")),
    short_names=("healthcheck",),
)
ARGOCD_CONFIG = Kind(
    ArgoCDConfig,
    "argocdconfigs",
    namespaced=True,
    planner=plan_config,
    teardown=tear_down_member,
    status=SettingsStatus,
    columns=(Column("Version", ".status.argocdVersion"), _COMPATIBLE),
    # Its name can become part of a key.
    max_name_length=200,
)
PLUGIN = Kind(
    ConfigManagementPlugin,
    "configmanagementplugins",
    namespaced=True,
    planner=plan_plugin,
    check=check_plugin,
    makes=(CONFIG_MAP,),
    status=SettingsStatus,
    columns=(Column("Version", ".spec.version"), Column("Image", ".spec.image", wide=True)),
    short_names=("cmp",),
    max_name_length=63,
)

# Released under this name. The catalog finds each kind without it.
KINDS = (REPOSITORY, REPOSITORY_CREDENTIALS, CUSTOM_HEALTH_CHECK, ARGOCD_CONFIG, PLUGIN)
FOLD = Fold(
    "settings",
    (ArgoCDInstance.api_kind(), ArgoCDConfig.api_kind(), CustomHealthCheck.api_kind()),
    plan_settings,
)
