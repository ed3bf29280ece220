"""Runs seeds on one sandbox. Each edits the resources under a fault, and then asks the oracle."""

import contextlib
import random
import time

from argosy.core import marks
from tests.chaos import oracle, population
from tests.chaos.faults import FAULTS
from tests.support.eventually import TIMEOUT, eventually
from tests.support.proxy import running_proxy

_LEASE = "--lease-seconds=4"


@contextlib.contextmanager
def running_rig(sandbox):
    with running_proxy(sandbox.hub) as proxy:
        yield Rig(sandbox, proxy)


class Rig:
    def __init__(self, sandbox, proxy):
        self.sandbox = sandbox
        self.cluster = sandbox.hub
        self.proxy = proxy
        self.operator = None
        self.operator_env = {}
        self._attended = True
        self._groups = {name: {} for name in population.GROUPS}
        self._keepsakes = oracle.Keepsakes(self.cluster)
        self._logs_read = 0
        self.cluster.apply(population.FIXTURES)
        self.start_operator()
        self._edit(population.GROUPS, random.Random(-1))
        violations = self.violations()
        assert violations == [], "\n".join(violations)

    def run(self, seed, fault=None, timeout=TIMEOUT):
        """The fault's name, and the violations. A seed decides the edits and the fault, not their timing."""
        rng = random.Random(seed)
        fault = fault or rng.choices(list(FAULTS), list(FAULTS.values()))[0]
        with fault(self, rng):
            self._edit(rng.choices(population.GROUPS, k=5), rng)
        return fault.__name__, self.violations(timeout)

    def violations(self, timeout=TIMEOUT):
        resources = {ref: obj for group in self._groups.values() for ref, obj in group.items()}
        expected, deadline = oracle.expected_of(resources.values()), time.monotonic() + timeout

        def look():
            self.ensure_operator()
            return [list(oracle.differences(self.cluster, resources, expected))]

        while (found := eventually(look)[0]) and time.monotonic() < deadline:
            time.sleep(1)
        logs = "".join(operator.log() for operator in self.sandbox.operators[self._logs_read :])
        self._logs_read = len(self.sandbox.operators) - 1
        bugs = [line for line in logs.splitlines() if "internal error" in line or "Traceback" in line]
        return [*found, *self._keepsakes.losses(), *self._keepsakes.leaks(logs), *bugs]

    def start_operator(self):
        self.operator = self.sandbox.start_operator(_LEASE, server=self.proxy.url, env=self.operator_env)

    def ensure_operator(self):
        """As a kubelet would. Its Pod would keep its name, and so would not wait for the Lease."""
        if self._attended and not self.operator.running:
            self.cluster.delete("Lease", marks.OPERATOR_NAME, marks.SYSTEM_NAMESPACE)
            self.start_operator()

    def suspend_admission(self):
        """Until a leader registers the webhook again."""
        self.cluster.delete("ValidatingWebhookConfiguration", marks.OPERATOR_NAME)

    @contextlib.contextmanager
    def unattended(self):
        self.suspend_admission()
        self._attended = False
        eventually(
            lambda: self.cluster.apply(population.group("platform", random.Random(0)).values(), dry_run=True)
        )
        try:
            yield
        finally:
            self._attended = True

    def _edit(self, names, rng):
        for name in dict.fromkeys(names):
            before, after = self._groups[name], population.group(name, rng)
            for ref in [ref for ref in before if ref not in after]:
                self.cluster.delete(ref.api_kind, ref.name, ref.namespace, wait=False)
                if ref.api_kind.kind == "ArgoCDInstance":
                    self._keepsakes.instance_deleted(ref.namespace)
            for resource in after.values():
                eventually(lambda resource=resource: self._apply(resource))
            self._groups[name] = after

    def _apply(self, resource):
        self.ensure_operator()
        return self.cluster.apply(resource)
