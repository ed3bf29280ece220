"""Which of a namespace's objects go to its clusters, and which have gone. Blueprints must know both."""

from collections.abc import Iterable
from contextlib import suppress

from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.marks import API_VERSION, DELIVERY_LABEL, GROUP
from argosy.core.model import Resource
from argosy.core.objects import ApiKind, Obj, Ref, api_kind_of, labels_of, ref_of
from argosy.core.world import World
from argosy.tenancy.model.namespace import XNamespace

_BLUEPRINT = ApiKind(API_VERSION, "Blueprint")


def travels(owner: Resource, ref: Ref, world: World) -> bool:
    """The Namespace does, and all inside it but the kinds that only the hub's operator serves."""
    if not isinstance(owner, XNamespace) or owner.spec.clusters is None:
        return False
    if ref.namespace != owner.name:
        return ref == NAMESPACE.ref(owner.name)
    group, kind = ref.api_kind.group, ref.api_kind.kind
    is_built_in = "." not in group or group.endswith(".k8s.io")
    return is_built_in or not (group == GROUP or world.lookup(_BLUEPRINT, None, _defines, f"{group}/{kind}"))


def objects_in(application: Obj) -> list[Obj]:
    """The values of the delivery chart."""
    return list(application["spec"]["source"]["helm"]["valuesObject"]["objects"])


def carried_by(children: Iterable[Obj]) -> dict[Ref, Obj]:
    """What these of an XNamespace's children keep on any cluster, as it was last sent."""
    carried: dict[Ref, Obj] = {}
    for child in children:
        if api_kind_of(child) == APPLICATION and labels_of(child).get(DELIVERY_LABEL) in (
            "namespace",
            "roles",
        ):
            with suppress(LookupError, TypeError):
                carried |= {ref_of(obj): obj for obj in objects_in(child)}
    return carried


def _defines(blueprint: Obj) -> list[str]:
    defines = blueprint["spec"]["defines"]
    return [f"{defines['group']}/{defines['kind']}"]
