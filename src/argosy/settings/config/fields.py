"""Which field of an ArgoCDConfig is which key of Argo CD. The table is read in both directions.

A `*` in a field stands for a map's key, which fills the placeholder in Argo CD's key.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from argosy.argocd.settings_keys import CM, PARAMS_CM, RBAC_CM, find_setting
from argosy.core.objects import Obj
from argosy.settings.model.interface import Platform

_LOGGERS = {
    "controller": "controller",
    "server": "server",
    "repoServer": "reposerver",
    "applicationSet": "applicationsetcontroller",
    "dex": "dexserver",
    "notifications": "notificationscontroller",
}
_PARAMETERS = {
    **{f"{prefix}.log.level": f"{block}.logLevel" for block, prefix in _LOGGERS.items()},
    **{f"{prefix}.log.format": f"{block}.logFormat" for block, prefix in _LOGGERS.items()},
    "applicationsetcontroller.allowed.scm.providers": "applicationSet.allowedSCMProviders",
    "applicationsetcontroller.enable.progressive.syncs": "applicationSet.progressiveSyncs",
    "applicationsetcontroller.enable.scm.providers": "applicationSet.scmProviders",
    "controller.diff.server.side": "controller.serverSideDiff",
    "controller.operation.processors": "controller.operationProcessors",
    "controller.repo.server.timeout.seconds": "controller.repoServerTimeoutSeconds",
    "controller.resource.health.persist": "controller.persistResourceHealth",
    "controller.status.processors": "controller.statusProcessors",
    "controller.sync.timeout.seconds": "controller.syncTimeoutSeconds",
    "otlp.address": "otlp.address",
    "otlp.insecure": "otlp.insecure",
    "reposerver.enable.git.submodule": "repoServer.gitSubmodules",
    "reposerver.git.request.timeout": "repoServer.gitRequestTimeout",
    "reposerver.parallelism.limit": "repoServer.parallelismLimit",
    "reposerver.repo.cache.expiration": "repoServer.cacheExpiration",
    "server.basehref": "server.baseHref",
    "server.enable.proxy.extension": "server.enableProxyExtension",
    "server.insecure": "server.insecure",
    "server.repo.server.timeout.seconds": "server.repoServerTimeoutSeconds",
    "server.rootpath": "server.rootPath",
}

FIELDS = {
    CM: {
        "accounts.<name>": "accounts.*.capabilities",
        "accounts.<name>.enabled": "accounts.*.enabled",
        "additionalUrls": "additionalURLs",
        "admin.enabled": "admin.enabled",
        "application.allowedNodeLabels": "ui.nodeLabels",
        "application.instanceLabelKey": "tracking.instanceLabelKey",
        "application.links": "links.application",
        "application.resourceTrackingMethod": "tracking.method",
        "application.sync.impersonation.enabled": "sync.impersonation",
        "application.sync.impersonation.enforced": "sync.impersonationEnforced",
        "application.sync.requireOverridePrivilegeForRevisionSync": "sync.requireOverrideForRevision",
        "cluster.inClusterEnabled": "inClusterEnabled",
        "commit.author.email": "hydrator.authorEmail",
        "commit.author.name": "hydrator.authorName",
        "dex.config": "dex",
        "exec.enabled": "exec.enabled",
        "exec.shells": "exec.shells",
        "extension.config": "extensions",
        "ga.anonymizeusers": "ui.analytics.anonymizeUsers",
        "ga.trackingid": "ui.analytics.trackingID",
        "globalProjects": "globalProjects",
        "helm.enable": "helm.enabled",
        "helm.valuesFileSchemes": "helm.valuesFileSchemes",
        "help.chatText": "ui.help.chatText",
        "help.chatUrl": "ui.help.chatURL",
        **{f"help.download.{platform}": f"ui.help.downloads.{platform}" for platform in get_args(Platform)},
        "installationID": "tracking.installationID",
        "jsonnet.enable": "jsonnet.enabled",
        "kustomize.buildOptions": "kustomize.buildOptions",
        "kustomize.buildOptions.<version>": "kustomize.versions.*.buildOptions",
        "kustomize.enable": "kustomize.enabled",
        "kustomize.path.<version>": "kustomize.versions.*.path",
        "oidc.config": "oidc",
        "oidc.tls.insecure.skip.verify": "oidcInsecureSkipVerify",
        "passwordPattern": "users.passwordPattern",
        "project.links": "links.project",
        "resource.compareoptions": "resources.compareOptions",
        "resource.customLabels": "resources.customLabels",
        "resource.excludeEventLabelKeys": "resources.excludeEventLabelKeys",
        "resource.exclusions": "resources.exclusions",
        "resource.ignoreResourceUpdatesEnabled": "resources.ignoreUpdatesEnabled",
        "resource.includeEventLabelKeys": "resources.includeEventLabelKeys",
        "resource.inclusions": "resources.inclusions",
        "resource.links": "links.resource",
        "resource.respectRBAC": "resources.respectRBAC",
        "resource.sensitive.mask.annotations": "resources.maskedAnnotations",
        "server.maxPodLogsToRender": "ui.maxPodLogs",
        "server.rbac.disableApplicationFineGrainedRBACInheritance": "rbac.separateResourceRights",
        "server.rbac.log.enforce.enable": "rbac.enforceLogs",
        "sourceHydrator.commitMessageTemplate": "hydrator.commitMessageTemplate",
        "sourceHydrator.readmeMessageTemplate": "hydrator.readmeTemplate",
        "statusbadge.enabled": "ui.statusBadge.enabled",
        "statusbadge.url": "ui.statusBadge.url",
        "timeout.hard.reconciliation": "reconciliation.hardTimeout",
        "timeout.reconciliation": "reconciliation.timeout",
        "timeout.reconciliation.jitter": "reconciliation.jitter",
        "ui.bannercontent": "ui.banner.content",
        "ui.bannerpermanent": "ui.banner.permanent",
        "ui.bannerposition": "ui.banner.position",
        "ui.bannerurl": "ui.banner.url",
        "ui.cssurl": "ui.cssURL",
        "url": "url",
        "users.anonymous.enabled": "users.anonymous",
        "users.session.duration": "users.sessionDuration",
        "webhook.maxPayloadSizeMB": "webhooks.maxPayloadSizeMB",
        "webhook.refresh.jitter": "webhooks.refreshJitter",
        "webhook.refresh.jitter.threshold": "webhooks.refreshJitterThreshold",
    },
    RBAC_CM: {
        "policy.default": "rbac.defaultRole",
        "policy.matchMode": "rbac.matchMode",
        "scopes": "rbac.scopes",
    },
    PARAMS_CM: {key: f"parameters.{field}" for key, field in _PARAMETERS.items()},
}

_CUSTOMIZED = ("actions", "ignoreDifferences", "ignoreResourceUpdates", "knownTypeFields")

ELSEWHERE = {
    "extension.config.<name>": "spec.extensions",
    "helm.repositories": "a Repository",
    "kustomize.version.<version>": "spec.kustomize.versions",
    "policy.<name>.csv": "spec.rbac",
    "policy.csv": "spec.rbac",
    "repositories": "a Repository",
    "repository.credentials": "a RepositoryCredentials",
    "resource.customizations": "a CustomHealthCheck or spec.resources.customizations",
    "resource.customizations.health.<group_kind>": "a CustomHealthCheck",
    "resource.customizations.useOpenLibs.<group_kind>": "a CustomHealthCheck",
    **{
        f"resource.customizations.{name}.<group_kind>": "spec.resources.customizations"
        for name in _CUSTOMIZED
    },
}
"""The keys that are not one field each, and what does their work."""

WEBHOOK_SECRETS = {
    "webhook.azuredevops.password": "azureDevOpsPasswordSecretRef",
    "webhook.azuredevops.username": "azureDevOpsUsernameSecretRef",
    "webhook.bitbucket.uuid": "bitbucketUUIDSecretRef",
    "webhook.bitbucketserver.secret": "bitbucketServerSecretRef",
    "webhook.github.secret": "githubSecretRef",
    "webhook.gitlab.secret": "gitlabSecretRef",
    "webhook.gogs.secret": "gogsSecretRef",
}
"""Keys of argocd-secret, and their fields in `webhooks`."""


class SetField(NamedTuple):
    store: str
    key: str
    path: tuple[str, ...]
    value: Any


def set_fields(spec: Obj) -> Iterator[SetField]:
    """Each field of the table that a spec sets, with its key."""
    for store, fields in FIELDS.items():
        for key, field in fields.items():
            for path, name, value in _matches(spec, field.split("."), (), ""):
                yield SetField(store, re.sub(r"<\w+>", name, key), path, value)


def _matches(value: Any, steps: list[str], path: tuple[str, ...], name: str) -> Iterator[Any]:
    if not steps:
        yield path, name, value
    elif steps[0] == "*":
        for key, member in value.items():
            yield from _matches(member, steps[1:], (*path, key), key)
    elif steps[0] in value:
        yield from _matches(value[steps[0]], steps[1:], (*path, steps[0]), name)


def field_of(store: str, key: str) -> tuple[str, ...] | None:
    """The path, below `spec`, of the field that writes a key."""
    setting = find_setting(store, key)
    if setting is None or setting.key not in FIELDS[store]:
        return None
    before, _, after = re.sub(r"<\w+>", "*", setting.key).partition("*")
    name = key.removeprefix(before).removesuffix(after)
    return tuple(name if step == "*" else step for step in FIELDS[store][setting.key].split("."))
