"""Whether the Argo CD that an XNamespace names in `managedBy` can deploy there, and if not, why."""

from argosy.argocd.settings_keys import CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Blocked, Finding, failure, warning
from argosy.core.marks import may_take
from argosy.core.objects import Obj, Ref, dig, is_deleting, ref_of
from argosy.core.plan import Plan, Progress
from argosy.core.status import condition_of
from argosy.core.world import World
from argosy.instances.model import ArgoCDInstance, InstanceSpec, holder_in
from argosy.instances.model.inheritance import completed
from argosy.instances.model.invitations import admin_binding, is_admin_in

_FIELD = "spec.managedBy"


def report_managed_by(plan: Plan, namespace: str, managed_by: str, world: World) -> None:
    """Nothing here blocks the plan: another team's instance must not hold up this team's roles."""
    holder = holder_in(world, managed_by)
    if holder is None:
        if world.get(CONFIG_MAP.ref(CM, managed_by)) is None:
            problem = f"there is no Argo CD in {managed_by}"
            plan.findings.append(warning(_FIELD, problem, "create an ArgoCDInstance there", "ArgoCDNotFound"))
        return
    instance, spec = ref_of(holder), _valid_spec(holder, world)
    if spec and not spec.is_confined:
        return
    if spec and not spec.accepts(namespace):
        remedy = "ask its team to add this namespace to spec.acceptNamespaces"
        plan.findings.append(
            failure(_FIELD, f"{instance} does not accept {namespace}", remedy, "NotAccepted")
        )
    elif not is_admin_in(namespace, instance, world):
        binding = admin_binding(instance, namespace)
        if obstacle := _obstacle(binding, holder, world):
            plan.findings.append(obstacle)
        else:
            plan.progress = Progress("BindingPending", f"Waiting for {instance} to make {binding}")


def _valid_spec(instance: Obj, world: World) -> InstanceSpec | None:
    try:
        return completed(world.parsed(ArgoCDInstance, instance), world).spec
    except Blocked:
        return None


def _obstacle(binding: Ref, instance: Obj, world: World) -> Finding | None:
    live = world.get(binding)
    # Only the instance learns of a quota's or a webhook's refusal, and it has a line for each.
    warnings = dig(condition_of(instance, "Warning"), "message", default="").splitlines()
    if live is not None and is_deleting(live):
        cause, remedy = f"{binding} is being deleted", "remove its finalizers"
    elif live is not None and not may_take(live, ref_of(instance)):
        cause, remedy = f"someone else made {binding}", "delete it"
    elif refusal := next((line for line in warnings if str(binding) in line), None):
        cause, remedy = refusal, ""
    else:
        return None
    return failure(_FIELD, f"{ref_of(instance)} cannot deploy here: {cause}", remedy, "BindingFailed")
