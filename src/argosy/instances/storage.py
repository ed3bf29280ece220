"""The ConfigMaps and Secrets in which Argo CD keeps its settings.

An instance holds only the keys that it alone decides. Settings, Argo CD and other tools write the rest.
"""

from argosy.argocd.settings_keys import CM
from argosy.argocd.versions import Version
from argosy.argocd.workloads import (
    CONFIG_MAPS,
    NAME_LABEL,
    NOTIFICATIONS,
    NOTIFICATIONS_CM,
    NOTIFICATIONS_SECRET,
    PART_OF,
    REDIS_SECRET,
)
from argosy.core.apikinds import CONFIG_MAP, NAMESPACE, SECRET
from argosy.core.marks import RETAIN, is_owned_by
from argosy.core.names import unique_name
from argosy.core.objects import ApiKind, Obj, annotations_of, dig, digest, encode_data, without_none
from argosy.core.plan import Child
from argosy.instances.context import Context
from argosy.instances.credentials import Credentials
from argosy.instances.model.defaults import INSTALLATION_ID, TRACKING_KEYS, TRACKING_LABEL, TRACKING_METHOD
from argosy.instances.model.inheritance import INHERITS
from argosy.instances.model.lookup import VERSION_PIN
from argosy.platform.model import platform_of
from argosy.settings.model import NOBODY, record_in

_FIRST_WITH_INSTALLATION_ID = Version(2, 12, 7)


def storage(context: Context, credentials: Credentials) -> list[Child]:
    """`argocd-cm` comes first: whoever holds it holds the namespace."""
    marks = {VERSION_PIN: str(context.version)}
    marks |= {INHERITS: "true"} if platform_of(context.world).instances.defaults else {}
    main = {"annotations": marks, "data": tracking_of(context) or None}
    children = [_child(context, CONFIG_MAP, name, main if name == CM else {}) for name in CONFIG_MAPS]
    for name, values in credentials.generated.items():
        children.append(_child(context, SECRET, name, {"type": "Opaque", "data": encode_data(values)}))
    if context.spec.runs(NOTIFICATIONS):
        children.append(_child(context, CONFIG_MAP, NOTIFICATIONS_CM, {}))
        children.append(_child(context, SECRET, NOTIFICATIONS_SECRET, {"type": "Opaque"}))
    return children


def tracking_of(context: Context) -> dict[str, str]:
    """How Argo CD marks its objects. Once it has run, any change here would disown them all."""
    given = context.spec.tracking
    chosen = {
        TRACKING_METHOD: given.method,
        TRACKING_LABEL: given.label_key,
        INSTALLATION_ID: given.installation_id,
    }
    return _present_tracking(context) | without_none(chosen)


def _present_tracking(context: Context) -> dict[str, str]:
    config_map = context.live(CONFIG_MAP, CM)
    recorded: dict[str, str] | None = context.instance.status.get("tracking")
    if recorded is not None and (config_map is None or is_owned_by(config_map, context.instance.ref)):
        return recorded
    if config_map is not None:  # Adopted, or restored without status. An absent key stays absent.
        return {key: value for key, value in context.live_settings[CM].items() if key in TRACKING_KEYS}
    # Hubs that share a destination may each have a namespace of this name.
    cluster = dig(context.world.get(NAMESPACE.ref("kube-system")), "metadata", "uid")
    identity = unique_name(context.namespace, digest(cluster, 4))
    if context.version < _FIRST_WITH_INSTALLATION_ID:
        return {TRACKING_METHOD: "label", TRACKING_LABEL: f"app.argosy.dev/{identity}"}
    return {TRACKING_METHOD: "annotation", INSTALLATION_ID: identity}


def _child(context: Context, api_kind: ApiKind, name: str, fields: Obj) -> Child:
    obj = api_kind.new(name, context.namespace, labels={NAME_LABEL: name, **PART_OF}, **without_none(fields))
    return Child(obj, retain=_holds_users_data(context, name, context.live(api_kind, name)))


def _holds_users_data(context: Context, name: str, live: Obj | None) -> bool:
    """What was there before Argosy, or has no kind to restore it from, outlives the instance."""
    if live is None or name == REDIS_SECRET:
        return False
    if name in (NOTIFICATIONS_CM, NOTIFICATIONS_SECRET):
        written = {slot.partition("|")[0] for slots in record_in(live).values() for slot in slots}
        return bool(dig(live, "data", default={}).keys() - written) or NOBODY in record_in(live)
    return not is_owned_by(live, context.instance.ref) or RETAIN in annotations_of(live)
