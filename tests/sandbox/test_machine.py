"""Sharing a machine: ports, processes and folders."""

import contextlib
import importlib.util
import platform
import socket
import subprocess

import pytest
from click.testing import CliRunner

from argosy.cli.main import main
from argosy.sandbox import SandboxError, ports, processes


def test_a_port_is_leased_once_until_it_is_given_back(monkeypatch):
    with contextlib.closing(ports.Ports()) as first, contextlib.closing(ports.Ports()) as second:
        port = first.take()
        monkeypatch.setattr(ports.random, "sample", lambda *_: [port])
        with pytest.raises(SandboxError, match="no free port"):
            second.take()
        with socket.create_server((ports.LOOPBACK, port)):
            first.close()
            with pytest.raises(SandboxError, match="no free port"):
                second.take()
        assert second.take() == port


@pytest.fixture
def sleeper():
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as process:
        yield process
        process.kill()


def test_a_recorded_process_is_ended(sleeper, tmp_path):
    processes.record(tmp_path, sleeper.pid)

    processes.end_all(tmp_path)

    assert sleeper.poll() == -9


@pytest.mark.parametrize("stale", ["{boot} 1", "an-earlier-boot {started}"])
def test_a_stranger_with_a_recycled_id_is_spared(sleeper, tmp_path, stale):
    record = processes.record(tmp_path, sleeper.pid)
    boot, started = record.read_text().split()
    record.write_text(stale.format(boot=boot, started=started))

    processes.end_all(tmp_path)

    assert sleeper.poll() is None


def sandbox(verb, directory):
    return CliRunner().invoke(main, ["sandbox", verb, "--dir", str(directory)])


def test_an_unsupported_platform_is_told_the_way_on(monkeypatch, tmp_path):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")

    result = sandbox("up", tmp_path)

    assert result.exit_code == 2
    assert "aarch64" in result.stderr
    assert "argosy install" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)

    result = sandbox("up", tmp_path)

    assert result.exit_code == 2
    assert "argosy[sandbox]" in result.stderr


@pytest.mark.parametrize(("verb", "exit_code"), [("up", 2), ("down", 0)])
@pytest.mark.parametrize("own", ["kubeconfig", "bin/script", "state/notes"])
def test_a_users_own_files_are_never_replaced(tmp_path, verb, exit_code, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("mine")

    assert sandbox(verb, tmp_path).exit_code == exit_code
    assert (tmp_path / own).read_text() == "mine"


def test_nor_are_those_that_came_after_a_sandbox_was_taken_down(tmp_path):
    (tmp_path / "sandbox.lock").touch()
    (tmp_path / "logs").mkdir()
    (tmp_path / "kubeconfig").write_text("mine")

    assert "kubeconfig is not a sandbox's" in sandbox("up", tmp_path).stderr
    assert (tmp_path / "kubeconfig").read_text() == "mine"
