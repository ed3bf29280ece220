"""All that a planner may know: other objects, the outcomes of effects, and the clock."""

import base64
import builtins
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import cached_property
from typing import Generic, TypeVar

from argosy.core.apikinds import SECRET
from argosy.core.effects import Effect, Outcome
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, Field, Finding, did_you_mean, waiting
from argosy.core.index import Indexer, keys_of
from argosy.core.marks import SYSTEM_NAMESPACE
from argosy.core.memos import Memos
from argosy.core.model import Resource
from argosy.core.objects import Api as Api
from argosy.core.objects import ApiKind, Obj, Ref, dig
from argosy.core.parsing import parse
from argosy.core.selectors import EVERYTHING, Selector

R = TypeVar("R", bound=Resource)
S = TypeVar("S")
T = TypeVar("T")


class Mode(Enum):
    OFFLINE = "offline"
    """Only files are known. What they do not show of Argo CD, Secrets and CRDs is assumed to be there."""
    PREVIEW = "preview"
    """The cluster is known, but the plan will not be carried out: admission and `diff`."""
    LIVE = "live"


@dataclass(frozen=True)
class Poll(Generic[T]):
    """A summary of objects that are too many, and change too often, to be watched: Pods and Events."""

    listings: tuple[tuple[ApiKind, str], ...]
    """Each kind, with a field selector that spares the API server. `summary` must not rely on it."""
    summary: Callable[[list[Obj]], T]
    """A module's function, so that equal polls share their requests."""


class NotYetKnown(BaseException):
    """A read cannot be answered yet. It ends the plan, which is made again once it can.

    Not an `Exception`, so that no planner mistakes it for absence.
    """


class World(ABC):
    """Every read is recorded, and a change to what was read plans the reader again.

    So read narrowly: by name, by label or by an index. A read that fails raises `Blocked`.
    """

    now: datetime
    mode: Mode
    operator_namespace: str = SYSTEM_NAMESPACE
    previous: Obj | None = None
    """In a preview of a change, the stored object that the change would replace."""

    @abstractmethod
    def get(self, ref: Ref) -> Obj | None: ...

    @abstractmethod
    def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[Obj]:
        """Sorted by namespace and name. With no namespace, from all."""

    def summaries(
        self, api_kind: ApiKind, namespace: str | None, selector: Selector, summarize: Callable[[Obj], T]
    ) -> builtins.list[T]:
        """`summarize` of each that `list` gives. The operator remembers it until that object changes.

        So it is a module's function, and what it gives is small and is never changed.
        """
        return [summarize(obj) for obj in self.list(api_kind, namespace, selector)]

    def lookup(
        self,
        api_kind: ApiKind,
        namespace: str | None,
        indexer: Indexer,
        key: str,
        among: Selector = EVERYTHING,
    ) -> builtins.list[Obj]:
        """Those of `list` that have this key. Only a change to one of them plans the reader again.

        Of a kind that the operator does not hold whole, it holds and follows all that `among` selects.
        """
        return [obj for obj in self.list(api_kind, namespace, among) if key in keys_of(obj, indexer)]

    def poll(self, poll: Poll[T], namespace: str) -> T | None:
        """None in any but the live world, and until it is known. It may be some seconds old.

        The operator keeps only the summary, and only a change to that plans the reader again.
        """
        if self.mode is not Mode.LIVE:
            return None
        return poll.summary([obj for api_kind, _ in poll.listings for obj in self.list(api_kind, namespace)])

    @abstractmethod
    def children(self, owner: Ref) -> builtins.list[Obj]:
        """The objects that exist and that this resource owns."""

    def children_without_status(self, owner: Ref) -> builtins.list[Obj]:
        """For an owner of many, which must not be planned again whenever one of them reports."""
        return [child | {"status": {}} for child in self.children(owner)]

    def write_failures(self, ref: Ref) -> Sequence[Finding]:
        """Why a fold's last write to this object failed, or is held back. Only the leading operator knows.

        For a member of a fold, it gives the fights over the fields that it wants.
        """
        return ()

    @abstractmethod
    def api(self, api_kind: ApiKind) -> Api | None:
        """None if the kind is not served or, offline, not known."""

    @abstractmethod
    def outcome(self, effect: Effect[T], *, wait: bool = True) -> Outcome[T]:
        """Empty for a remote effect in any but the live world, and with `wait=False` until it has run."""

    @abstractmethod
    def random_bytes(self, count: int) -> bytes:
        """For a secret that is generated once: use it only where the live Secret lacks the value."""

    @property
    def offline(self) -> bool:
        return self.mode is Mode.OFFLINE

    def serves(self, api_kind: ApiKind, *, assumed: bool = True) -> bool:
        """Whether the cluster has this kind; offline, what is `assumed`."""
        return self.api(api_kind) is not None or (self.offline and assumed)

    def resource(self, model: type[R], name: str, namespace: str | None = None) -> R | None:
        """One that exists but is invalid blocks the reader, and is never taken for absent."""
        ref = model.api_kind().ref(name, namespace)
        obj = self.get(ref)
        try:
            return None if obj is None else self.parsed(model, obj)
        except Blocked as invalid:
            problem = f"{ref} is invalid ({invalid.findings[0]})"
            raise Blocked(waiting("", problem, "fix that first", "ReferenceInvalid")) from None

    def resources(
        self, model: type[R], namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[R]:
        """The valid ones only. Where an invalid one must not count as absent, use `list`."""
        valid = []
        for obj in self.list(model.api_kind(), namespace, selector):
            with suppress(Blocked):
                valid.append(self.parsed(model, obj))
        return valid

    def once(self, reading: Callable[["World"], T]) -> T:
        """`reading(self)`, which a world may remember for the rest of a plan. Do not change what it gives."""
        return reading(self)

    def shared(
        self,
        source: Callable[["World", str], S],
        namespace: str,
        question: Callable[[S], T],
        *,
        current: bool = True,
    ) -> T:
        """`question(source(self, namespace))`, where the source is worked out once for all who ask.

        Only another answer plans the reader again. So `question` is quick, reads no world and changes
        nothing. `source` is a module's function, waits for no effect, and does not see an object under
        admission. Unless it must be `current`, a costly source may lag during a burst of changes.
        """
        answer: T = self.memos.read(self, source, namespace, question, current)
        return answer

    @cached_property
    def memos(self) -> Memos:
        return Memos()

    def parsed(self, model: type[R], obj: Obj) -> R:
        return parse(model, obj)

    def secret_text(self, namespace: str, ref: SecretKeyRef, field: Field) -> str:
        """Blocks the plan, naming `field`, until the value is there. Offline it may be a placeholder."""
        secret = self.get(SECRET.ref(ref.name, namespace))
        if secret is None and self.offline:
            return f"<{ref.name}/{ref.key}>"
        if secret is None:
            raise Blocked(waiting(field, f"Secret {ref.name} does not exist in {namespace}", "create it"))
        data = dig(secret, "data", default={})
        if ref.key not in data:
            remedy = did_you_mean(ref.key, data, "add it")
            raise Blocked(waiting(field, f'Secret {ref.name} has no key "{ref.key}"', remedy))
        try:
            return base64.b64decode(data[ref.key]).decode()
        except UnicodeDecodeError:
            problem = f'key "{ref.key}" of Secret {ref.name} is not UTF-8 text'
            raise Blocked(waiting(field, problem, "store it as text", "ReferenceInvalid")) from None
