"""One boot of the rig for all tests here. `rig` and `cluster` are used like tests/e2e's fixtures."""

import pytest

from argosy.sandbox.folder import Folder
from tests.kubelet.rig.cluster import running
from tests.support.sandbox import in_background

_RIG = pytest.StashKey()


@pytest.fixture(scope="session")
def rig(request, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("rig"))
    with in_background(folder, running(folder)) as rig:
        request.session.stash[_RIG] = rig
        yield rig


@pytest.fixture(scope="session")
def cluster(rig):
    return rig.hub


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (rig := item.session.stash.get(_RIG, None)):
        # Containers' logs go with the node, so they are saved now.
        rig.hub.kubectl("cluster-info", "dump", "-A", f"--output-directory={rig.folder.logs}", check=False)
        pods = rig.hub.kubectl("get", "pods", "-A", check=False).stdout
        warnings = rig.hub.kubectl("events", "-A", "--types=Warning", check=False).stdout
        report.sections.append((f"logs are in {rig.folder.logs}", pods + warnings))
    return report
