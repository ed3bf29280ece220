"""How the values of Secrets reach Argo CD's settings."""

from argosy.argocd.settings_keys import ARGOCD_SECRET
from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import SECRET
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, FieldPath, Finding, error, waiting
from argosy.core.names import unique_name
from argosy.core.objects import encode_data, labels_of
from argosy.core.world import World
from argosy.settings.claims import Claim, Slot
from argosy.settings.limits import MAX_SECRET_REFS


class References:
    """Gathers the keys of argocd-secret that one resource needs, and the Secrets that it waits for."""

    def __init__(self, world: World, namespace: str, owner: str) -> None:
        self.claims: dict[Slot, Claim] = {}
        self.findings: list[Finding] = []
        self._world = world
        self._namespace = namespace
        self._owner = owner
        self._reads = 0

    def reference(self, ref: SecretKeyRef, source: FieldPath) -> str:
        """What to write in place of the value. Argo CD reads only labelled Secrets, so others are copied."""
        if ref.name == ARGOCD_SECRET:
            self.text(ref, source)
            return f"${ref.key}"
        if self.is_visible(ref.name):
            self.text(ref, source)
            return f"${ref.name}:{ref.key}"
        key = f"argosy.{unique_name(self._owner, ref.name, ref.key)}"
        self.copy(ref, key, source)
        return f"${key}"

    def copy(self, ref: SecretKeyRef, key: str, source: FieldPath) -> None:
        text, slot = self.text(ref, source), Slot(ARGOCD_SECRET, key)
        if text and (ref.name, ref.key) != slot[:2]:
            self.claims.setdefault(slot, Claim(slot, encode_data({key: text})[key], source))

    def text(self, ref: SecretKeyRef, source: FieldPath) -> str | None:
        self._reads += 1
        if self._reads > MAX_SECRET_REFS:
            problem = f"is more than the {MAX_SECRET_REFS} references to Secrets that one resource may have"
            raise Blocked(error(source, problem, "move some to another ArgoCDConfig", "LimitExceeded"))
        try:
            if text := self._world.secret_text(self._namespace, ref, source).strip():
                return text
            self.findings.append(waiting(source, f'key "{ref.key}" of Secret {ref.name} is empty', "fill it"))
        except Blocked as missing:
            self.findings += missing.findings
        return None

    def is_visible(self, name: str) -> bool:
        """One that does not exist yet gets the benefit of the doubt."""
        secret = self._world.get(SECRET.ref(name, self._namespace))
        return secret is None or name == ARGOCD_SECRET or PART_OF.items() <= labels_of(secret).items()
