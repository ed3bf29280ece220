from pathlib import Path

import pytest

from argosy.sandbox.pods.environment import expand
from argosy.sandbox.pods.mounts import Mounts, mount

MOUNTS = Mounts({"/tmp": Path("/tmp/pod/scratch"), "/tmp/deep": Path("/deep"), "/tls": Path("/keys")})


@pytest.mark.parametrize(
    ("text", "translated"),
    [
        ("/tmp", "/tmp/pod/scratch"),
        ("/tmp/deep/file", "/deep/file"),
        ("/tmp/deeper", "/tmp/pod/scratch/deeper"),
        ("--ca=/tls/ca.crt", "--ca=/keys/ca.crt"),
        ("cp '/tls/a' /tls/b; ls /tls;", "cp '/keys/a' /keys/b; ls /keys;"),
        ("/tlsx /etc/tls https://host/tls", "/tlsx /etc/tls https://host/tls"),
    ],
)
def test_only_whole_paths_in_a_mount_are_translated(text, translated):
    assert MOUNTS.translate(text) == translated


def test_a_mount_shows_in_the_folder_that_holds_it(tmp_path):
    (tmp_path / "volumes/config").mkdir(parents=True)
    (tmp_path / "volumes/config/key").write_text("found")
    mounted = {"name": "config", "mountPath": "/app/config/plugin/plugin.yaml", "subPath": "key"}

    mounts = mount({"volumeMounts": [mounted]}, tmp_path / "root", tmp_path / "volumes", tmp_path / "image")

    assert Path(mounts.translate("/app/config"), "plugin/plugin.yaml").read_text() == "found"


@pytest.mark.parametrize(
    ("text", "expanded"),
    [("a $(A) $(A)", "a $(B) $(B)"), ("$(MISSING)", "$(MISSING)"), ("$$(A)", "$(A)"), ("$A", "$A")],
)
def test_variables_expand_once_as_in_kubernetes(text, expanded):
    assert expand(text, {"A": "$(B)", "B": "b"}) == expanded
