import pytest
import yaml

from argosy.argocd.policy import read_policy
from argosy.argocd.settings_keys import CM, PARAMS_CM, RBAC_CM, find_setting, settings_of
from argosy.argocd.workloads import PART_OF
from argosy.core.merging import deep_merge
from argosy.settings.config.fields import ELSEWHERE, FIELDS
from argosy.settings.config.reading import spec_for_key
from tests.settings.everything import EVERYTHING, SECRET_VALUES
from tests.support.settings import HOST_KEY, SIGNING_KEY, SIGNING_KEY_ID, Install, config, ref, secret

OIDC = {"name": "a", "issuer": "https://localhost", "clientID": "a", "clientSecretRef": ref("oidc", "sso")}


def written(*objects):
    return Install(secret("sso", labels=PART_OF, **SECRET_VALUES), *objects).fold()


@pytest.fixture(scope="module")
def everything():
    return written(config(**EVERYTHING))


@pytest.mark.parametrize("store", [CM, RBAC_CM])
def test_every_key_has_a_field_or_a_stated_reason(store):
    assert settings_of(store).keys() - FIELDS[store].keys() - ELSEWHERE.keys() == set()


@pytest.mark.parametrize("store", FIELDS)
def test_every_field_of_the_table_is_in_the_model_and_writes_its_key(everything, store):
    dropped = {"server.rbac.log.enforce.enable"}

    assert {find_setting(store, key).key for key in everything.data(store)} >= FIELDS[store].keys() - dropped


def test_values_are_written_as_every_version_reads_them(everything):
    assert everything.data(CM).items() >= {
        ("accounts.ci", "apiKey,login"),
        ("admin.enabled", "false"),
        ("timeout.reconciliation", "90s"),
        ("users.session.duration", "86400s"),
        ("kustomize.path.v4.5.7", "/tools/kustomize"),
        ("resource.customizations.ignoreDifferences.all", "managedFieldsManagers:\n- keda\n"),
    }
    assert everything.data(PARAMS_CM)["controller.sync.timeout.seconds"] == "0"
    assert yaml.safe_load(everything.data(CM)["dex.config"])["connectors"][0]["config"]["clientID"] == "no"
    assert everything.data("argocd-ssh-known-hosts-cm") == {"ssh_known_hosts": f"localhost {HOST_KEY}\n"}
    assert everything.data("argocd-gpg-keys-cm") == {SIGNING_KEY_ID: SIGNING_KEY}


def test_the_table_reads_back_to_the_same_keys(everything):
    for store in FIELDS:
        for key, text in everything.data(store).items():
            if key != "resource.customizations":
                again = written(config(**spec_for_key(store, key, text)))
                assert again.data(store)[key] == text


def test_the_order_of_maps_changes_nothing(everything):
    def reversed_maps(value):
        if isinstance(value, dict):
            return {key: reversed_maps(value[key]) for key in reversed(value)}
        return [reversed_maps(item) for item in value] if isinstance(value, list) else value

    again = written(config(**reversed_maps(EVERYTHING)))

    for store in FIELDS:
        assert again.get("ConfigMap", store) == everything.get("ConfigMap", store)


def test_a_group_name_stays_one_field(everything):
    lines = [line.fields for line in read_policy(everything.data(RBAC_CM)["policy.csv"])]

    assert ["g", 'CN=Équipe "A",OU=IT', "role:deployer"] in lines
    assert ["g", "oncall", "role:admin"] in lines


@pytest.mark.parametrize(("given", "text"), [("1m30s", "90s"), ("3m", "3m"), ("0", "0s"), ("1d", "86400s")])
def test_a_duration_in_extra_is_made_readable_for_old_versions(given, text):
    assert written(config(extra={"cm": {"timeout.reconciliation": given}})).data() == {
        "timeout.reconciliation": text
    }


def test_wildcards_in_extra_share_their_key_with_typed_ones():
    raw = {"resource.customizations": "'*.a.io/*':\n  health.lua: return {status = 'Healthy'}\n"}
    typed = {
        "customizations": [{"group": "*.b.io", "kind": "*", "ignoreDifferences": {"jsonPointers": ["/a"]}}]
    }

    assert yaml.safe_load(
        written(config(extra={"cm": raw}, resources=typed)).data()["resource.customizations"]
    ) == {
        "*.a.io/*": {"health.lua": "return {status = 'Healthy'}"},
        "*.b.io/*": {"ignoreDifferences": "jsonPointers:\n- /a\n"},
    }


def client_secret(install):
    return yaml.safe_load(install.data()["oidc.config"])["clientSecret"]


def test_a_secret_that_argocd_can_see_stays_a_reference():
    in_argocd_secret = deep_merge(OIDC, {"clientSecretRef": ref("server.secretkey", "argocd-secret")})

    assert client_secret(written(config(oidc=OIDC))) == "$sso:oidc"
    assert client_secret(written(config(oidc=in_argocd_secret))) == "$server.secretkey"
    assert written(config(oidc=OIDC)).data("argocd-secret").keys() == {"server.secretkey"}


def test_any_other_secret_is_copied_and_its_rotation_arrives():
    obj = config(oidc=OIDC)
    install = Install(obj, secret("sso", oidc="first\n")).fold()
    key = client_secret(install).removeprefix("$")
    assert install.data("argocd-secret")[key] == "first"

    install.put(secret("sso", oidc="second")).fold()
    assert install.data("argocd-secret")[key] == "second"
    assert "second" not in repr((install.plan(obj), install.get("ConfigMap", CM)))

    install.remove("Secret", "sso")
    assert install.fold().data("argocd-secret")[key] == "second"
    assert client_secret(install) == f"${key}"
    assert (
        "waiting: spec.oidc.clientSecretRef: Secret sso does not exist in argocd; create it"
        in install.findings(obj)
    )


def test_a_password_that_is_not_hashed_is_not_written():
    obj = config(accounts={"ci": {"passwordHashSecretRef": ref()}})
    install = Install(obj, secret(password="plain")).fold()

    assert install.data() == {}
    assert "is not a bcrypt hash" in install.findings(obj)[0]
