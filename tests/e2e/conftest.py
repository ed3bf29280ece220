"""Real clusters for tests: one sandbox per test module, through the fixtures `sandbox` and `cluster`.

By default it is a hub with Argosy installed, the operator running and Pods being run. A module asks
for another with the fields of `argosy.sandbox.sandbox.Options`:

    pytestmark = pytest.mark.sandbox(pods=False)  # or clusters=2, operator=False, install=False,
                                                  # programs_off=["argocd-application-controller"]

Outside pytest: `with tests.support.sandbox.running_sandbox(directory, **options) as sandbox`.
Other programs: `argosy.sandbox.programs.program("helm")`, `.argocd("2.12.3")`, and
`.install("prometheus==2.34.0") / "promtool"`. They need no sandbox.

`cluster` is the hub. A kind is a name ("Deployment") or an ApiKind. A refusal raises `ApiError`.

    apply(text or dicts, manager=, dry_run=)    server-side and forced; returns the stored objects
    get(kind, name, ns)                         the object, or None
    list(kind, ns, labels={...})
    patch(kind, name, ns, patch={...}, subresource=, content_type=, manager=)
    delete(kind, name, ns, wait=True)
    create_namespace(name, labels), secret(name, ns)       the latter gives decoded data, or None
    wait_ready(kind, name, ns)                  Ready at this generation, or a workload rolled out
    wait_condition(kind, name, ns, type="Ready", status="False", reason=...)    returns the condition
    wait_for(kind, name, ns, until=lambda obj: ...)        by default until it exists; returns it
    wait_synced(app, ns, revision=), refresh(app, ns)      Argo CD polls git only every few minutes
    writes(user=OPERATOR, ignore=("leases",))   a user's writes so far, from the audit log
    kubectl(*args, input=, check=True), argosy(*args, ...) a CompletedProcess; costly, so do not poll
    argocd(ns, username, password)              logs in, and returns a function like `kubectl`
    service_address(name, ns, port)             "127.0.0.1:port", which is stable
    token(account, ns), kubeconfig_text(token)  the latter has this cluster alone; by default as admin
    restart_api_server(), stop_api_server(), start_api_server(), api_server_pid
    name, server, kubeconfig, connection; client with run(coroutine) for all else

`sandbox`:

    hub, remotes, kubeconfig, folder.logs, pod_log(ns, start of the Pod's name)
    repository(name, files)                     .url, .path, .commit({path: text or None}) -> hash, .git()
    operator, operators                         the latest replica, and all that were started
    start_operator(*args, env=, server=, wait=True), restart_operator(...)
        a replica has stop() -> exit code, kill(), wait_ready(), log(), metrics(), pid, url, running
    install(), install_by_command(), restart_etcd(), open_client(connection)

`tests.support.eventually.eventually(probe)` waits until a function returns something true.
"""

import pytest

from argosy.sandbox.processes import tail
from tests.support.sandbox import running_sandbox

_LOGS = pytest.StashKey()


def pytest_configure(config):
    config.addinivalue_line("markers", "sandbox(**options): what the module's sandbox is to hold")


@pytest.fixture(scope="module")
def sandbox(request, tmp_path_factory):
    marker = request.node.get_closest_marker("sandbox")
    with running_sandbox(tmp_path_factory.mktemp("sandbox"), **(marker.kwargs if marker else {})) as sandbox:
        request.node.stash[_LOGS] = sandbox.folder.logs
        yield sandbox


@pytest.fixture(scope="module")
def cluster(sandbox):
    return sandbox.hub


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    logs = item.getparent(pytest.Module).stash.get(_LOGS, None)
    if report.failed and logs:
        operators = sorted(logs.glob("operator-*.log"), key=lambda log: log.stat().st_mtime)
        report.sections.append((f"logs are in {logs}", "\n".join(tail(log, 30) for log in operators[-1:])))
    return report
