"""Each key of an input either shapes the result or is named in a note.

The test does not ask a reader what it took. It changes a key, or adds one, and looks at what comes out.
"""

import random
import re

import pytest

from argosy.files.loader import load
from argosy.migrate.importing import applications
from argosy.migrate.importing.importer import MigrationError, harvest_of, import_documents
from argosy.platform.model import TenancyRules
from tests.migrate.outcome import INPUTS

SAMPLES = sorted(path.name for path in INPUTS.iterdir())
SEED = 1

UNSAID = re.compile(
    # Which object it is, and what Kubernetes or a tool keeps on it.
    r"(apiVersion|kind|status)\b.*|metadata (name|namespace|uid|resourceVersion|creationTimestamp)"
    r"|.*metadata (labels|annotations) (app\.kubernetes\.io|helm\.sh|checksum)/.*"
    # How the parts of an install find each other, which an instance arranges itself.
    r"|spec (selector|serviceName|clusterIPs?|to|port)\b.*|.* (backend|backendRefs) .*|.* containers 0 name"
    r"|.*ports \d+ (name|protocol|targetPort)|.* paths \d+ pathType"
    r"|.* containers 0 (args 0|env 0 .*(optional|unheardOf))"
    r"|.* extraContainers \d+ (name|volumeMounts [01] (name|unheardOf))"
)
"""The keys that need neither, as docs/migrate.md lists them."""


def sample(name):
    return [document.obj for document in load([INPUTS / name]).documents]


def paths(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


def changed(document, path, value):
    """A copy. `...` removes the key."""
    step, *rest = path
    result = document.copy()
    if value is ... and not rest:
        del result[step]
    else:
        result[step] = changed(document[step], rest, value) if rest else value
    return result


def other(value):
    return not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else f"x{value}x"


def trials(document):
    """For each key the ways to change it, and for each map a key that no reader knows."""
    for path, value in paths(document):
        if isinstance(value, dict):
            yield (*path, "unheardOf"), ["surprise"]
        elif not isinstance(value, list):
            yield path, [other(value), ...]


def words(text):
    return re.findall(r"\w+", str(text))


def is_named(document, path, notes):
    """Whether a note is about this key, or about a block or an object that holds it."""
    own, value = [document.get("kind"), document.get("metadata", {}).get("name"), *path], document
    for step in path[:-1]:
        value = value[step]
        own += [value.get("name")] if isinstance(step, int) and isinstance(value, dict) else []
    known = {*words(own), "init", "container", "Pod", "s", "sidecar"}
    for note in notes:
        first, *more = map(words, note.key.split(", "))
        if any(known >= set(each) for each in (first, *([*first[:-1], *last] for last in more))):
            return True
    return False


def unaccounted(documents, read, choose=list):
    """The keys that change nothing, and that no note names."""
    result, notes = read(documents)
    places = [(number, *trial) for number, document in enumerate(documents) for trial in trials(document)]
    for number, path, values in choose(places):
        document, spelt = documents[number], " ".join(map(str, path))
        if UNSAID.fullmatch(spelt) or is_named(document, path, notes):
            continue
        variants = (
            [*documents[:number], changed(document, path, v), *documents[number + 1 :]] for v in values
        )
        if all(read(variant) == (result, notes) for variant in variants):
            yield f"{document.get('kind', 'values')}: {spelt}"


def drafted(documents):
    try:
        harvest = harvest_of(documents)
    except MigrationError as refusal:
        return str(refusal), []
    drafts = [draft.build() for draft in harvest.drafts()]
    return (drafts, harvest.namespace, harvest.secrets), harvest.all_notes()


def imported(documents):
    try:
        result = import_documents(documents)
    except MigrationError as refusal:
        return str(refusal), []
    return (result.resources, result.secrets), result.notes


@pytest.mark.parametrize("name", SAMPLES)
def test_no_key_is_neither_used_nor_named(name):
    assert list(unaccounted(sample(name), drafted)) == []


@pytest.mark.parametrize("name", SAMPLES)
def test_validation_drops_no_key_in_silence(name):
    assert list(unaccounted(sample(name), imported, lambda all_: random.Random(SEED).sample(all_, 3))) == []


def test_no_key_of_an_application_is_neither_used_nor_named():
    helm = {"values": "a: 1", "valuesObject": {"a": 2}, "releaseName": "shop", "skipCrds": True}
    spec = {
        "destination": {"namespace": "shop"},
        "source": {"repoURL": "https://git.example.com/old.git"},
        "sources": [{"repoURL": "oci://example.com/shop", "chart": "shop", "helm": helm}],
        "syncPolicy": {"automated": {"enabled": False, "prune": True}, "retry": {"limit": 2}},
        "ignoreDifferences": [{"kind": "Service", "jsonPointers": ["/spec"]}],
        "revisionHistoryLimit": 3,
    }

    def read(documents):
        app = {"metadata": {"name": "shop"}, "spec": documents[0]}
        notes = [
            note._replace(key=note.key.removeprefix("Application shop "))
            for note in applications.left_out(app)
        ]
        return applications.app_spec(app, None, TenancyRules()), notes

    assert list(unaccounted([spec], read)) == []


def test_a_reader_that_takes_a_key_and_drops_it_is_found_out():
    def forgetful(documents):
        return documents[0].get("used"), []

    found = list(unaccounted([{"used": 1, "dropped": 2}], forgetful))

    assert found == ["values: unheardOf", "values: dropped"]
