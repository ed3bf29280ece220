"""All that can be wrong in the typed fields of an ArgoCDConfig, beyond their types."""

from collections.abc import Iterator

from argosy.argocd.customizations import Kinds
from argosy.argocd.lua import LuaRun
from argosy.core.fields import seconds_of
from argosy.core.findings import FieldPath, Finding, error, warning
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.config.rbac import rbac_findings
from argosy.settings.config.sign_in import sign_in_findings
from argosy.settings.config.trust import trust_findings
from argosy.settings.health import kind_findings, trial
from argosy.settings.model.config import ArgoCDConfigSpec
from argosy.settings.model.resources import Actions, Customization, Resources


def typed_findings(spec: ArgoCDConfigSpec, argocd: ArgoCd) -> Iterator[Finding]:
    yield from sign_in_findings(spec)
    yield from trust_findings(spec)
    if spec.rbac:
        yield from rbac_findings(spec.rbac, set(spec.accounts), argocd.version)
    if spec.resources:
        yield from _resource_findings(spec.resources, argocd.world)
    yield from _tool_findings(spec)
    if spec.users and spec.users.session_duration and not seconds_of(spec.users.session_duration):
        yield warning("spec.users.sessionDuration", "makes sign-ins last for ever", "write it like 24h")
    if spec.tracking and spec.tracking.method == "label" and spec.tracking.installation_id:
        yield error("spec.tracking.installationID", "is ignored with the method label", "use annotation")


def _tool_findings(spec: ArgoCDConfigSpec) -> Iterator[Finding]:
    if spec.kustomize is None:
        return
    if (spec.kustomize.build_options or "-").strip()[:1] not in ("-", ""):
        yield error(
            "spec.kustomize.buildOptions", "does not start with an option", "write it like --enable-helm"
        )
    for name, version in spec.kustomize.versions.items():
        if version.path is None:
            problem = "has no program, so Argo CD does not know this version"
            yield warning(("spec", "kustomize", "versions", name), problem, "add path")


def _resource_findings(resources: Resources, world: World) -> Iterator[Finding]:
    at = ("spec", "resources")
    for index, rule in enumerate(resources.exclusions or ()):
        if all(not patterns or "*" in patterns for patterns in (rule.api_groups, rule.kinds, rule.clusters)):
            yield error(
                (*at, "exclusions", index), "excludes every object", "name apiGroups, kinds or clusters"
            )
    for name, rules in (("exclusions", resources.exclusions), ("inclusions", resources.inclusions)):
        for index, rule in enumerate(rules or ()):
            group = next((each for each in rule.api_groups or ["*"] if "." in each or "*" in each), "apps")
            for number, kind in enumerate(rule.kinds or ()):
                yield from kind_findings(Kinds(group, kind), (*at, name, index, "kinds", number))
    for index, customization in enumerate(resources.customizations):
        yield from _customization_findings(customization, (*at, "customizations", index), world)


def _customization_findings(each: Customization, at: FieldPath, world: World) -> Iterator[Finding]:
    aspects = each.dump().keys() - {"group", "kind"}
    if not aspects:
        yield error(at, "changes nothing", "add ignoreDifferences, ignoreResourceUpdates or actions")
    yield from kind_findings(Kinds(each.group, each.kind), (*at, "kind"))
    if Kinds(each.group, each.kind).is_pattern:
        for aspect in sorted(aspects & {"actions", "knownTypeFields"}):
            yield error((*at, aspect), "is looked up by exact kind only", "name the group and kind without *")
    if each.actions:
        yield from _action_findings(each.actions, (*at, "actions"), world)


def _action_findings(actions: Actions, at: FieldPath, world: World) -> Iterator[Finding]:
    yield from trial(LuaRun(actions.discovery_lua), world, (*at, "discoveryLua"))
    for index, action in enumerate(actions.definitions):
        if any(earlier.name == action.name for earlier in actions.definitions[:index]):
            yield error((*at, "definitions", index, "name"), "is used twice", "give each action its own")
        yield from trial(LuaRun(action.lua), world, (*at, "definitions", index, "lua"))
