"""The note that a cluster was made to leave, so that no ClusterDiscovery brings it back.

It is an object of its own: the kubeconfig's Secret belongs to a tool that would undo a mark on it.
"""

from argosy.core.apikinds import CONFIG_MAP
from argosy.core.objects import Obj, Ref, dig
from argosy.core.selectors import Selector
from argosy.core.world import World

DEPARTED_LABEL = "argosy.dev/departed-cluster"


def departure_ref(cluster: Ref) -> Ref:
    return CONFIG_MAP.ref(f"argosy-left-{cluster.name}", cluster.namespace)


def departure_note(cluster: Ref, fingerprint: str) -> Obj:
    """Without a fingerprint, it stands for any cluster of that name."""
    return CONFIG_MAP.new(
        departure_ref(cluster).name,
        cluster.namespace,
        labels={DEPARTED_LABEL: cluster.name},
        data={"fingerprint": fingerprint, "about": "Delete this to let the cluster be discovered again."},
    )


def departures(world: World, namespace: str) -> dict[str, str]:
    """The fingerprints of the clusters that have left, by name."""
    return {
        note["metadata"]["labels"][DEPARTED_LABEL]: dig(note, "data", "fingerprint", default="")
        for note in world.list(CONFIG_MAP, namespace, Selector.having(DEPARTED_LABEL))
    }
