"""A namespace invites an instance by a label. The instance answers with a RoleBinding there."""

from argosy.argocd.workloads import CONTROLLER, SERVER
from argosy.core.apikinds import ROLE_BINDING, SERVICE_ACCOUNT
from argosy.core.marks import is_owned_by
from argosy.core.names import unique_name
from argosy.core.objects import Obj, Ref, dig, is_deleting
from argosy.core.world import World

ADMIN_ROLE = "admin"


def admin_binding(instance: Ref, namespace: str) -> Ref:
    return ROLE_BINDING.ref(unique_name("argocd", instance.namespace), namespace)


def is_admin_in(namespace: str, instance: Ref, world: World) -> bool:
    """Whether the binding there works and will stay. That namespace's admins can forge or edit it."""
    binding = world.get(admin_binding(instance, namespace))
    if binding is None or not is_owned_by(binding, instance) or is_deleting(binding):
        return False
    role = binding["roleRef"]
    accounts = {
        subject["name"]
        for subject in binding.get("subjects") or ()
        if (subject["kind"], subject.get("namespace")) == (SERVICE_ACCOUNT.kind, instance.namespace)
    }
    return (role["kind"], role["name"]) == ("ClusterRole", ADMIN_ROLE) and (
        CONTROLLER.name in accounts or (SERVER.name in accounts and _lacks_controller(world.get(instance)))
    )


def _lacks_controller(instance: Obj | None) -> bool:
    return dig(instance, "spec", "controller", "enabled") is False
