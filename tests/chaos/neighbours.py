"""Faults that others in the cluster cause. Each asserts that it took effect, and what must hold meanwhile."""

import base64
import contextlib
import itertools
import json
import time
from collections import Counter

from argosy.core import marks
from argosy.core.apikinds import FLEET_REVISION, RESOURCE_QUOTA, SECRET
from argosy.core.objects import annotations_of, decode_data, dig, labels_of, ref_of
from argosy.core.status import condition_of
from argosy.kinds import CATALOG
from argosy.kube.errors import ApiError
from tests.chaos import oracle
from tests.chaos.operator import PROBE, total
from tests.support.eventually import eventually
from tests.support.flood import costliest, flooding
from tests.support.mutator import mutating
from tests.support.proxy import is_write

_STAMP = "example.com/mutated"
_VANDAL = "a vandal"
DEFACED = {"metadata": {"annotations": {marks.OWNED_BY: _VANDAL}}}
"""A patch after which the operator applies the child again."""

# The engine repeats a write ten times before it slows down. Edits that undo each other repeat it far less.
_LOOP = 6
_QUIET_SECONDS = 1

_QUOTA = "no-more"
# The engine may put off a status for five reconciles, if they also meet a transient failure.
_UNREPORTED_TRIES = 6
_DISPOSABLE = {
    "RoleBinding": "count/rolebindings.rbac.authorization.k8s.io",
    "NetworkPolicy": "count/networkpolicies.networking.k8s.io",
    "LimitRange": "count/limitranges",
    "Service": "count/services",
}
_COUNTED = (*_DISPOSABLE.values(), "count/configmaps", "count/secrets", "count/deployments.apps")


@contextlib.contextmanager
def _observing_writes(rig, observe):
    """`observe` gets the request, its body and the answer, for each write of the operator."""

    async def handle(request, forward):
        answer = await forward(request)
        if is_write(request):
            observe(request, await request.read(), answer)
        return answer

    with rig.handled_by(handle):
        yield


def _homes_and_a_team(children, rng):
    """The namespaces of the instances, where most children are, and one more."""
    homes = {ref.namespace for ref in children if ref.api_kind.kind == "StatefulSet"}
    others = sorted({ref.namespace for ref in children} - homes - {""})
    return [*sorted(homes), *rng.sample(others, min(len(others), 1))]


@contextlib.contextmanager
def mutating_webhook(rig, rng):
    """It adds to each child, never twice the same, and changes or drops some of what the operator sets."""
    cluster, children = rig.cluster, oracle.children(rig.cluster)
    namespaces = _homes_and_a_team(children, rng)
    stamps, mutated, repeats, last_write = itertools.count(), set(), Counter(), time.monotonic()

    def mutate(obj):
        if annotations_of(obj).get(marks.OWNED_BY, _VANDAL) == _VANDAL:
            return []
        mutated.add(ref_of(obj))
        return list(_mutations(obj, str(next(stamps))))

    def observe(request, body, answer):
        nonlocal last_write
        if answer.status < 300 and not request.path.endswith("/status"):
            repeats[request.path, body] += 1
            last_write = time.monotonic()

    def loops():
        return sorted(path for (path, _), count in repeats.items() if count >= _LOOP)

    with contextlib.ExitStack() as stack:
        for namespace in namespaces:
            stack.enter_context(mutating(cluster, namespace, "*", mutate))
        trial = SECRET.new("trial", namespaces[-1], annotations={marks.OWNED_BY: "nobody"})
        eventually(lambda: _STAMP in labels_of(cluster.apply(trial, dry_run=True)[0]))
        stack.enter_context(_observing_writes(rig, observe))
        victims = _to_rewrite({ref: obj for ref, obj in children.items() if ref.namespace in namespaces}, rng)
        for ref in victims:
            cluster.patch(ref.api_kind, ref.name, ref.namespace, patch=DEFACED)
        rig.until(lambda: mutated >= victims, explain=lambda: f"not written: {victims - mutated}")
        yield
        edited = time.monotonic()
        rig.until(lambda: loops() or time.monotonic() - max(last_write, edited) > _QUIET_SECONDS)
        assert not loops(), f"the operator keeps writing the same to {loops()}"

    # What a webhook made of a write stands until the next one, so whoever removes the webhook asks for that.
    eventually(lambda: _STAMP not in labels_of(cluster.apply(trial, dry_run=True)[0]))
    eventually(lambda: _unstamp(cluster, mutated))


def _mutations(obj, stamp):
    labels = {key: value for key, value in labels_of(obj).items() if key != "app.kubernetes.io/component"}
    yield _set("/metadata/labels", {**labels, _STAMP: "true"})
    yield _set("/metadata/annotations", {**annotations_of(obj), _STAMP: stamp})
    for index, container in enumerate(dig(obj, "spec", "template", "spec", "containers", default=())):
        policy = "Always" if container.get("imagePullPolicy") != "Always" else "IfNotPresent"
        yield _set(f"/spec/template/spec/containers/{index}/imagePullPolicy", policy)
    for key, value in decode_data(obj).items() if obj["kind"] == SECRET.kind else ():
        if key in ("url", "server"):
            yield _set(f"/data/{key}", base64.b64encode(value.rstrip(b"/") + b"/").decode())


def _set(path, value):
    return {"op": "add", "path": path, "value": value}


def _to_rewrite(children, rng):
    """One child of each kind, and all Secrets, since only their values are compared."""
    # Neither history nor the AppProject `default` is ever repaired.
    refs = sorted(ref for ref in children if ref.api_kind != FLEET_REVISION and ref.name != "default")
    # A plugin rightly waits while its repo server lacks the label that the webhook drops.
    refs = [ref for ref in refs if not ref.name.startswith("plugin-")]
    by_kind = {ref.api_kind: ref for ref in rng.sample(refs, len(refs))}
    return {*by_kind.values(), *(ref for ref in refs if ref.api_kind == SECRET)}


def _unstamp(cluster, refs):
    """Also those that were let go of meanwhile, which a later seed may take over again."""
    children = oracle.children(cluster)
    for ref in refs:
        if ref in children or cluster.get(ref.api_kind, ref.name, ref.namespace):
            defaced = {marks.OWNED_BY: _VANDAL} if ref in children else {}
            unstamped = {"labels": {_STAMP: None}, "annotations": {_STAMP: None, **defaced}}
            cluster.patch(ref.api_kind, ref.name, ref.namespace, patch={"metadata": unstamped})
    return True


@contextlib.contextmanager
def exhausted_quota(rig, rng):
    """Nothing more can be created in some namespaces, where children have just been deleted."""
    cluster, children = rig.cluster, oracle.children(rig.cluster)
    namespaces = _homes_and_a_team(children, rng)
    refusals, unreported, called_ready = Counter(), {}, set()

    def observe(request, body, answer):
        if answer.status == 403 and f"exceeded quota: {_QUOTA}".encode() in answer.body:
            child = json.loads(body)
            refusals[_owner_of(child)] += 1
            unreported[_owner_of(child)] = ref_of(child)
        elif answer.status == 200 and request.path.endswith("/status"):
            resource = json.loads(answer.body)
            if (child := unreported.pop(str(ref_of(resource)), None)) and _is_ready_without(resource, child):
                called_ready.add(str(ref_of(resource)))

    def dishonest(refused):
        resources = oracle.listed(cluster, oracle.RESOURCE_KINDS)
        stored = {str(ref): obj for ref, obj in resources.items()}
        return [
            f"{owner} does not say that {child} is refused: {condition_of(stored[owner], 'Ready')}"
            for owner, child in refused.copy().items()
            if owner in stored and not _is_honest(stored[owner], child)
        ]

    def verdict_on(refused):
        is_overdue = min(map(refusals.get, refused)) > _UNREPORTED_TRIES
        lies = dishonest(refused)
        return [lies] if is_overdue or not lies else None

    with _quotas(cluster, namespaces), _observing_writes(rig, observe):
        disposable = sorted(
            ref for ref in children if ref.namespace in namespaces and ref.api_kind.kind in _DISPOSABLE
        )
        # One for each owner, since a reconcile may end at its first refusal.
        victims = {_owner_of(children[ref]): ref for ref in rng.sample(disposable, len(disposable))}
        for ref in victims.values():
            cluster.delete(ref.api_kind, ref.name, ref.namespace, wait=False)
        rig.until(lambda: all(refusals[owner] > 1 for owner in victims))
        (lies,) = rig.until(lambda: verdict_on(victims))
        assert lies == [], "\n".join(lies)
        # Until the edits, each of those children is certainly still wanted.
        assert not called_ready, f"{sorted(called_ready)} were Ready after a refusal"
        yield
        rig.until(lambda: _all_observed(cluster))
        rig.until(lambda: not dishonest(unreported), explain=lambda: "\n".join(dishonest(unreported)))


@contextlib.contextmanager
def _quotas(cluster, namespaces):
    spec = {"hard": dict.fromkeys(_COUNTED, "0")}
    cluster.apply(RESOURCE_QUOTA.new(_QUOTA, namespace, spec=spec) for namespace in namespaces)
    try:
        for namespace in namespaces:
            trial = SECRET.new("trial", namespace)
            eventually(lambda trial=trial: f"exceeded quota: {_QUOTA}" in _refusal_of(cluster, trial))
        yield
    finally:
        for namespace in namespaces:
            cluster.delete(RESOURCE_QUOTA, _QUOTA, namespace, wait=False)


def _refusal_of(cluster, obj):
    try:
        cluster.apply(obj, dry_run=True)
    except ApiError as refusal:
        return str(refusal)
    return ""


def _owner_of(child):
    return annotations_of(child)[marks.OWNED_BY]


def _is_honest(resource, refused):
    names_quota = _QUOTA in json.dumps(dig(resource, "status", "conditions"))
    return names_quota and not _is_ready_without(resource, refused)


def _is_ready_without(resource, refused):
    """Ready, although its kind cannot do without that child."""
    ref = ref_of(resource)
    optional = next((kind.optional for kind in CATALOG.kinds if kind.api_kind == ref.api_kind), None)
    is_ready = dig(condition_of(resource, "Ready"), "status") == "True"
    return is_ready and not (optional and optional(ref, refused))


def _all_observed(cluster):
    return all(map(oracle.has_current_status, oracle.listed(cluster, oracle.RESOURCE_KINDS).values()))


@contextlib.contextmanager
def admission_flood(rig, rng):
    """One tenant sends its costliest requests. The others' edits are admitted and carried out meanwhile."""
    operator, denied = rig.operator, total(rig.operator, "argosy_admissions", result="denied")
    with flooding(rig.cluster) as answers:
        # Unlike the edits, these are not tried again.
        while not answers:
            rig.cluster.apply(PROBE, dry_run=True)
            time.sleep(0.1)
        yield
        rig.require_settled()
        while len(answers) < len(costliest()):
            rig.cluster.apply(PROBE, dry_run=True)
            time.sleep(0.1)
    assert operator.running, "the flood ended the operator"
    assert total(operator, "argosy_admissions", result="denied") > denied, "the operator saw no flood"
