"""`argosy sandbox up` and `down`. The tests share two sandboxes that start at once, and end them in turn."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.eventually import eventually
from tests.support.sandbox_command import (
    open_to_the_network,
    processes_of,
    sandbox_command,
    shell,
    still_running,
)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    fleet = tmp_path_factory.mktemp("fleet")
    plain = tmp_path_factory.mktemp("plain") / "a folder with spaces" / ("and a long name" * 8)
    try:
        with ThreadPoolExecutor() as threads:
            ups = threads.map(
                lambda more: sandbox_command("up", *more),
                [(fleet, "--clusters=1"), (plain, "--kubernetes=v1.30.9")],
            )
            yield [SimpleNamespace(dir=folder, up=up) for folder, up in zip((fleet, plain), ups, strict=True)]
    finally:
        sandbox_command("down", fleet)
        sandbox_command("down", plain)


def test_each_context_is_a_cluster_of_its_own(pair):
    fleet, plain = pair
    identity = "get namespace kube-system -o jsonpath='{.metadata.uid}'"

    assert shell(fleet.up, "kubectl config current-context") == "hub\n"
    assert "insecure" not in (fleet.dir / "kubeconfig").read_text()
    assert (fleet.dir / "kubeconfig").stat().st_mode & 0o077 == 0
    identities = {
        shell(fleet.up, f"kubectl {identity}"),
        shell(fleet.up, f"kubectl --context cluster-1 {identity}"),
        shell(plain.up, f"kubectl {identity}"),
    }
    assert len(identities) == 3


def test_the_operator_leads_and_nothing_is_open_to_the_network(pair):
    for sandbox in pair:
        holders = "kubectl -n argosy-system get leases -o jsonpath='{..holderIdentity}'"
        eventually(lambda up=sandbox.up, holders=holders: shell(up, holders))
        assert open_to_the_network(processes_of(sandbox.dir)) == set()


def test_its_commands_import_nothing_from_the_working_directory(pair, tmp_path):
    (tmp_path / "argosy.py").write_text("raise SystemExit('imported')")

    assert shell(pair[0].up, f"cd {tmp_path}; argosy --help").startswith("Usage: argosy ")


def test_a_second_up_finds_the_first(pair):
    fleet, _ = pair
    before = processes_of(fleet.dir)[0]

    assert sandbox_command("up", fleet.dir).stdout == fleet.up.stdout
    refused = sandbox_command("up", fleet.dir, "--clusters=2", check=False)

    assert refused.returncode == 2
    assert "runs with --clusters 1" in refused.stderr
    assert processes_of(fleet.dir)[0] == before


def test_kubernetes_chooses_the_minor(pair):
    fleet, plain = pair

    assert "Server Version: v1.34.3" in shell(fleet.up, "kubectl version")
    assert "Server Version: v1.30.3" in shell(plain.up, "kubectl version")
    for version, words in (("1.30", "--kubernetes 1.34.3; take it down"), ("1.3", "choose from 1.30.3")):
        refused = sandbox_command("up", fleet.dir, f"--kubernetes={version}", check=False)
        assert refused.returncode == 2 and words in refused.stderr


def test_an_operator_that_dies_is_started_again(pair):
    def operators():
        return [each for each in still_running(processes_of(pair[0].dir)) if "operator" in each.cmdline()]

    [first] = operators()
    first.kill()

    eventually(lambda: not still_running([first]))
    eventually(operators)


def test_down_ends_what_a_crash_left_and_spares_the_other_sandbox(pair):
    fleet, plain = pair
    processes = processes_of(fleet.dir)
    [watchdog] = (each for each in processes if "argosy.sandbox.processes" in each.cmdline())
    watchdog.kill()
    processes[0].kill()
    assert len(still_running(processes)) > 5

    sandbox_command("down", fleet.dir)

    assert still_running(processes) == []
    assert {entry.name for entry in fleet.dir.iterdir()} == {"logs", "sandbox.lock"}
    assert shell(plain.up, "kubectl get --raw /readyz") == "ok"


def test_all_ends_with_the_supervisor_and_up_starts_afresh(pair):
    _, plain = pair
    processes = processes_of(plain.dir)

    processes[0].kill()

    eventually(lambda: not still_running(processes))
    assert shell(sandbox_command("up", plain.dir), "kubectl get --raw /readyz") == "ok"
