"""What every part of an instance's plan starts from."""

from dataclasses import dataclass
from functools import cached_property

from argosy.argocd.pod_security import on_openshift
from argosy.argocd.settings_keys import CM, PARAMS_CM
from argosy.argocd.startup import live_settings
from argosy.argocd.versions import Version
from argosy.argocd.workloads import Workload
from argosy.core.objects import ApiKind, Obj
from argosy.core.world import World
from argosy.instances.model import ArgoCDInstance, InstanceSpec, default_settings
from argosy.instances.model.report import Report, report_in
from argosy.instances.resolver import Endpoint, endpoints_of


@dataclass(frozen=True)
class Context:
    instance: ArgoCDInstance
    world: World
    version: Version
    trusted: bool
    """It is in one of the platform's own namespaces."""

    @property
    def spec(self) -> InstanceSpec:
        return self.instance.spec

    @property
    def namespace(self) -> str:
        return self.instance.namespace

    def live(self, api_kind: ApiKind, name: str) -> Obj | None:
        return self.world.get(api_kind.ref(name, self.namespace))

    def endpoints(self, workload: Workload) -> list[Endpoint]:
        return endpoints_of(self.spec, workload, self.params, self.report.enforced.get(PARAMS_CM, ()))

    @cached_property
    def report(self) -> Report:
        return report_in(self.world, self.namespace)

    @cached_property
    def live_settings(self) -> dict[str, dict[str, str]]:
        return live_settings(self.world, self.namespace)

    @cached_property
    def _defaults(self) -> dict[str, dict[str, str]]:
        return default_settings(self.instance, self.version, self.live_settings[PARAMS_CM])

    @cached_property
    def config(self) -> dict[str, str]:
        """`argocd-cm`, as it will be once the instance's defaults have arrived."""
        return self._defaults[CM] | self.live_settings[CM]

    @cached_property
    def params(self) -> dict[str, str]:
        """`argocd-cmd-params-cm`, likewise."""
        return self._defaults[PARAMS_CM] | self.live_settings[PARAMS_CM]

    @cached_property
    def on_openshift(self) -> bool:
        return on_openshift(self.world, self.namespace, assumed=self.spec.server.route is not None)
