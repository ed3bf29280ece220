"""The release knows no hotfixes, but must read a state that has them."""

import json

from tests.fleet.components.simulation import chart
from tests.fleet.components.test_hotfixes import fix, fleet, patch
from tests.release.source import python, released_source

READ = """
import json, sys
from argosy.fleet.components.application_set import state_in
state = state_in(json.load(sys.stdin), "mesh")
print(*(member.revision for member in state.deployed()))
"""


def test_the_release_reads_clusters_whose_hotfix_has_placeholders_of_its_own():
    hub = fleet({"b": "Progressing"}, source=chart(values={"name": "${cluster.name}"}))
    patch(hub, fix("${cluster.server}"))
    with released_source():
        revisions = python("-c", READ, input=json.dumps(hub.application_set())).split()
    assert revisions == [hub.status["revision"]] * 3
