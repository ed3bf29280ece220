"""The objects that the release stored, as files: without secrets, and with Secrets' values as text."""

import base64
import gzip
import json
import re
from functools import cache

import yaml

from argosy.core.objects import decode_data, encode_data
from tests.release.source import DATA

FOLDER = DATA / "stored"
_MADE_UP = "made-up"
_PEM = f"-----BEGIN CERTIFICATE-----\n{_MADE_UP}\n-----END CERTIFICATE-----\n"
_GENERATED = ("admin.password", "auth", "password", "server.secretkey", "tls.crt", "tls.key")


@cache
def load(name="*"):
    files = sorted(FOLDER.glob(f"{name}.yaml"))
    return [_packed(obj) for file in files for obj in yaml.load_all(file.read_text(), yaml.CSafeLoader)]


def facts():
    return json.loads((FOLDER / "facts.json").read_text())


def save(name, objects):
    text = yaml.dump_all(map(_plain, objects), Dumper=_Dumper, sort_keys=False, width=2**30)
    assert not re.search(r"PRIVATE KEY|eyJ[\w-]+\.|LS0tLS1CRUdJTi\w{100}|MII\w{50}|\$2a\$", text), name
    (FOLDER / f"{name}.yaml").write_text(text)


def _plain(obj):
    metadata = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
    plain = {"apiVersion": obj["apiVersion"], "kind": obj["kind"]} | obj | {"metadata": metadata}
    if obj["kind"] == "Secret":
        del plain["data"]
        plain["stringData"] = {key: _harmless(key, value) for key, value in decode_data(obj).items()}
    return plain


def _harmless(key, value):
    if key in _GENERATED:
        return _MADE_UP
    text = (gzip.decompress(value) if key.endswith(".gz") else value).decode()
    for field, stand_in in {
        "token": _MADE_UP,
        "bearerToken": _MADE_UP,
        "ca": _PEM.replace("\n", r"\\n"),
        "caData": base64.b64encode(_PEM.encode()).decode(),
    }.items():
        text = re.sub(rf'("{field}":)"[^"]+"', rf'\1"{stand_in}"', text)
    return text


def _packed(obj):
    if obj["kind"] == "Secret":
        texts = obj.pop("stringData").items()
        obj["data"] = encode_data(
            {k: gzip.compress(v.encode()) if k.endswith(".gz") else v for k, v in texts}
        )
    return obj


class _Dumper(yaml.SafeDumper):
    """Puts on one line whatever is short."""

    def ignore_aliases(self, data):
        return True

    def represent_data(self, data):
        node = super().represent_data(data)
        if isinstance(data, dict | list):
            text = json.dumps(data)
            node.flow_style = len(text) <= 200 and "\\n" not in text
        elif isinstance(data, str) and "\n" in data:
            node.style = "|"
        return node
