import pytest
import yaml
from click.testing import CliRunner

from argosy.cli.bootstrap_options import bootstrap_from
from argosy.cli.commands.install import command
from argosy.core.objects import decode_data
from tests.support.certificates import loopback_key_pair

HTTPS = ["--bootstrap=https://git.example.com/tenants.git", "--cluster=hub"]
SSH = ["--bootstrap=git@git.example.com:tenants.git", "--cluster=hub"]
PASSWORD = "s3cr3t-t0ken"
KEY_PAIR = {name: pem.decode() for name, pem in loopback_key_pair().items()}
HOST_KEY = "git.example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"password": PASSWORD, "key": KEY_PAIR["tls.key"], "ca": KEY_PAIR["tls.crt"], "hosts": HOST_KEY}
    for name, text in texts.items():  # as Notepad saves them
        (tmp_path / name).write_text(f"{text.strip()}\n", encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "binary").write_bytes(b"\xff\xfe\0")
    (tmp_path / "huge").write_text("x" * 300_000)


def objects_of(*arguments):
    with command.make_context("install", list(arguments)) as context:
        names = ("repo_url", "cluster", "revision", "username", "password", "ssh_key", "known_hosts", "ca")
        bootstrap = bootstrap_from(**{name: context.params[name] for name in names})
    return {obj["kind"]: obj for obj in bootstrap.objects()}


def test_a_public_repository_needs_no_secret():
    assert list(objects_of(*HTTPS)) == ["Namespace", "Platform", "ArgoCDInstance", "XArgoApp"]


def test_a_password_and_an_authority():
    objects = objects_of(*HTTPS, "--password-file=password", "--username=deploy", "--ca-file=ca")

    assert decode_data(objects["Secret"]) == {"password": PASSWORD.encode()}
    assert objects["Repository"]["spec"]["auth"]["basic"]["username"] == "deploy"
    certificates = objects["ArgoCDConfig"]["spec"]["tlsCertificates"]
    assert certificates == {"git.example.com": KEY_PAIR["tls.crt"].strip()}


def test_an_ssh_key_and_a_host_key():
    objects = objects_of(*SSH, "--ssh-key-file=key", "--known-hosts-file=hosts")

    assert decode_data(objects["Secret"]) == {"sshPrivateKey": KEY_PAIR["tls.key"].encode()}
    assert list(objects["Repository"]["spec"]["auth"]) == ["ssh"]
    assert objects["ArgoCDConfig"]["spec"] == {"sshKnownHosts": HOST_KEY}


def test_print_leaves_the_secret_out():
    result = CliRunner().invoke(command, ["--print", *HTTPS, "--password-file=-"], input=PASSWORD)

    kinds = [obj["kind"] for obj in yaml.load_all(result.stdout, yaml.CSafeLoader)]
    assert ("Repository" in kinds, "Secret" in kinds, kinds.count("XArgoApp")) == (True, False, 2)
    assert "Secret argocd/platform-repository is not printed" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--cluster=hub"], "need --bootstrap"),
        (HTTPS[:1], "needs --cluster"),
        ([HTTPS[0], "--cluster=../x"], "lower-case letters"),
        ([f"--bootstrap=https://me:{PASSWORD}@git.example.com/x", "--cluster=hub"], "holds credentials"),
        ([*HTTPS, "--username=me"], "needs --password-file"),
        ([*HTTPS, "--password-file=empty"], "is empty"),
        ([*HTTPS, "--password-file=binary"], "not UTF-8"),
        ([*HTTPS, "--password-file=huge"], "has over"),
        ([*HTTPS, "--password-file=password", "--ssh-key-file=key"], "not both"),
        ([*HTTPS, "--ssh-key-file=key"], "spec.auth.ssh"),
        ([*SSH, "--password-file=password"], "spec.auth.basic"),
        ([*HTTPS, "--ca-file=password"], "spec.tlsCertificates"),
        (["--bootstrap=https://git.example.com:port/x", "--cluster=hub", "--ca-file=ca"], "address"),
        (["--image=a b"], "write it like"),
        (["--namespace=Ops"], "write it like"),
    ],
)
def test_a_mistake_is_named_before_any_cluster_is_asked(arguments, complaint):
    result = CliRunner().invoke(command, ["--kubeconfig=missing", *arguments])

    assert (result.exit_code, complaint in result.stderr) == (2, True), result.output
    assert PASSWORD not in result.output
