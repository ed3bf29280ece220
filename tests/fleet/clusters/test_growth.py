"""Ten times the clusters take ten times the reads."""

import pytest

from argosy.argocd.cluster_secret import LEAVING_LABEL, cluster_secret
from argosy.core.apikinds import APPLICATION
from argosy.core.marks import ADOPT
from argosy.core.merging import deep_merge
from argosy.core.objects import ref_of
from argosy.fleet.clusters.kinds import TARGET_CLUSTER
from tests.fleet.clusters.builders import GIVEN, Fleet, applied, target


class Counting(Fleet):
    """Counts the objects that a plan is given. Each is also one whose change would plan it again."""

    given = 0
    _indexing = False

    def list(self, *query):
        return self._counted(super().list, query)

    def lookup(self, *query):
        return self._counted(super().lookup, query)

    def _counted(self, read, query):
        outer, self._indexing = self._indexing, True
        objects = read(*query)
        self._indexing = outer
        self.given += 0 if outer else len(objects)
        return objects


def joining(cluster):
    return []


def adopting(cluster):
    name, server = ref_of(cluster).name, cluster["spec"]["server"]
    return [cluster_secret(name, "argocd", name=name, server=server, annotations={ADOPT: "true"})]


def registered(cluster):
    return applied(TARGET_CLUSTER.plan(cluster, Fleet()), cluster)


def leaving(cluster):
    name = ref_of(cluster).name
    app = APPLICATION.new(name, "argocd", spec={"destination": {"name": name}})
    marks = {"metadata": {"labels": {LEAVING_LABEL: "true"}, "resourceVersion": "1"}}
    return [deep_merge(obj, marks) for obj in (app, *registered(cluster))]


@pytest.mark.parametrize("beside", [joining, adopting, registered, leaving])
def test_a_cluster_reads_no_more_in_a_larger_fleet(beside):
    def objects_read(size):
        clusters = [target(GIVEN | {"server": f"https://c{n}.example.com"}, f"c{n}") for n in range(size)]
        world = Counting(*clusters, *(obj for cluster in clusters for obj in beside(cluster)))
        plan = (TARGET_CLUSTER.teardown if beside is leaving else TARGET_CLUSTER.plan)(clusters[0], world)
        assert (plan.findings, len(plan.delete if beside is leaving else plan.objects)) == ([], 1)
        return world.given

    assert objects_read(30) == objects_read(3)
