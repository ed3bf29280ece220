"""The kind from the contributor's guide, in a real operator."""

import pytest

from argosy.kube.errors import ApiError
from tests.support.guide import follow_guide

pytestmark = pytest.mark.sandbox(install=False, pods=False)


def test_the_operator_admits_reconciles_and_tears_down_the_new_kind(sandbox, cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", follow_guide(tmp_path)["PYTHONPATH"])
    sandbox.install_by_command()
    sandbox.start_operator()
    cluster.create_namespace("shop")

    cluster.apply((tmp_path / "notice.yaml").read_text())

    cluster.wait_ready("Notice", "freeze", "shop")
    assert cluster.get("ConfigMap", "freeze", "shop")["data"]["text"] == "No deploys on Friday"
    cluster.wait_for("ValidatingWebhookConfiguration", "argosy")
    with pytest.raises(ApiError, match="is blank"):
        cluster.patch("Notice", "freeze", "shop", patch={"spec": {"text": " "}})
    cluster.delete("Notice", "freeze", "shop")
    assert cluster.get("ConfigMap", "freeze", "shop") is None
