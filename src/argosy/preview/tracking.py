"""The labels and annotations that a deployment tool adds to a resource. No file holds them."""

from contextlib import suppress

from argosy.argocd.settings_keys import CM
from argosy.argocd.tracking import (
    CHART_TRACKING_LABEL,
    DEFAULT_TRACKING_LABEL,
    INSTALLATION_ID_ANNOTATION,
    TRACKING_ID_ANNOTATION,
)
from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Blocked
from argosy.core.marks import LAST_APPLIED
from argosy.core.objects import Obj, annotations_of, dig, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.instances.model.defaults import TRACKING_LABEL

_KEYS = (TRACKING_ID_ANNOTATION, INSTALLATION_ID_ANNOTATION, LAST_APPLIED, "app.kubernetes.io/managed-by")
_PREFIXES = (
    "app.argosy.dev/",
    "helm.toolkit.fluxcd.io/",
    "kustomize.toolkit.fluxcd.io/name",
    "meta.helm.sh/",
)


class Tracking:
    def __init__(self, cluster: World) -> None:
        chosen: set[str] = set()
        with suppress(Blocked):  # Without the right to look, the usual label keys must do.
            config_maps = cluster.list(CONFIG_MAP, None, Selector.of(PART_OF))
            chosen = {dig(each, "data", TRACKING_LABEL) for each in config_maps if ref_of(each).name == CM}
        self._label_keys = (*sorted(filter(None, chosen)), CHART_TRACKING_LABEL, DEFAULT_TRACKING_LABEL)

    def is_mark(self, key: str) -> bool:
        return key in _KEYS or key in self._label_keys or key.startswith(_PREFIXES)

    def marks_of(self, resource: Obj) -> Obj:
        """As metadata."""
        sections = {"labels": labels_of(resource), "annotations": annotations_of(resource)}
        return {
            section: {key: text for key, text in entries.items() if self.is_mark(key)}
            for section, entries in sections.items()
        }

    def origin(self, resource: Obj) -> tuple[str, ...]:
        """The Argo CD and Application that track it. For one applied by hand, its kind and namespace."""
        annotations, labels = annotations_of(resource), labels_of(resource)
        if tracking_id := annotations.get(TRACKING_ID_ANNOTATION):
            return (
                "annotation",
                annotations.get(INSTALLATION_ID_ANNOTATION, ""),
                tracking_id.partition(":")[0],
            )
        if key := next((key for key in self._label_keys if key in labels), None):
            return "label", key, labels[key]
        return "hand", resource["kind"], ref_of(resource).namespace
