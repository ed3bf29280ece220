"""The few resources from which a cluster goes on to manage itself from git."""

from dataclasses import dataclass, field
from functools import partial

from argosy.argocd.repository_urls import address_of
from argosy.argocd.settings_keys import CM
from argosy.core.apikinds import CONFIG_MAP, NAMESPACE, SECRET
from argosy.core.marks import FIELD_MANAGER as OPERATOR_MANAGER
from argosy.core.marks import LAST_APPLIED
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, canonical_json, dig, encode_data, ref_of, without_none
from argosy.core.status import condition_of, is_ready
from argosy.engine.apply import EDIT_MANAGER
from argosy.install.installer import FIELD_MANAGER
from argosy.install.waiting import Report, until_clear
from argosy.kube.client import Client
from argosy.settings.model import ArgoCDConfig, Repository
from argosy.tenancy.repository.scaffold import Scaffold

ACCESS_NAME = "platform-repository"


@dataclass(frozen=True)
class Access:
    """How Argo CD gets into a private repository, and what it trusts there."""

    username: str
    password: str | None = field(default=None, repr=False)
    ssh_key: str | None = field(default=None, repr=False)
    known_hosts: str | None = None
    ca: str | None = None


@dataclass(frozen=True)
class Bootstrap:
    scaffold: Scaffold
    access: Access

    def objects(self) -> list[Obj]:
        scaffold = self.scaffold
        return [
            NAMESPACE.new(self._namespace),
            *self._credentials(),
            *self._trust(),
            scaffold.platform(),
            scaffold.instance(),
            scaffold.platform_root(),
            scaffold.tenants_root(),
        ]

    async def apply(self, client: Client, report: Report) -> None:
        for obj in self.objects():
            if reason := await self._why_not(client, obj):
                report(f"{ref_of(obj)} {reason}")
            else:
                await client.apply(
                    obj if obj["kind"] == SECRET.kind else _for_git(obj), manager=FIELD_MANAGER
                )
                report(f"{ref_of(obj)} applied")

    async def until_ready(self, client: Client, timeout: float) -> None:
        await until_clear(partial(self._unready, client), timeout)

    @property
    def _namespace(self) -> str:
        return ref_of(self.scaffold.instance()).namespace

    def _credentials(self) -> list[Obj]:
        access = self.access
        values = without_none({"password": access.password, "sshPrivateKey": access.ssh_key})
        if not values:
            return []
        [key] = values
        stored = {"name": ACCESS_NAME, "key": key}
        basic = {"basic": {"username": access.username, "passwordSecretRef": stored}}
        auth = basic if access.password else {"ssh": {"privateKeySecretRef": stored}}
        spec = {"url": self.scaffold.repo_url, "auth": auth}
        return [
            SECRET.new(ACCESS_NAME, self._namespace, data=encode_data(values)),
            Repository.api_kind().new(ACCESS_NAME, self._namespace, spec=spec),
        ]

    def _trust(self) -> list[Obj]:
        certificates = self.access.ca and {address_of(self.scaffold.repo_url).host: self.access.ca}
        spec = without_none({"sshKnownHosts": self.access.known_hosts, "tlsCertificates": certificates})
        return [ArgoCDConfig.api_kind().new(ACCESS_NAME, self._namespace, spec=spec)] if spec else []

    async def _why_not(self, client: Client, obj: Obj) -> str | None:
        """Running it again fixes a wrong address or renews a password, but undoes nothing that git did."""
        live = await client.get(ref_of(obj))
        entries = dig(live, "metadata", "managedFields", default=[])
        # The operator adds a finalizer and a status, which make it no writer.
        writers = {entry.get("manager") for entry in entries} - {OPERATOR_MANAGER, EDIT_MANAGER}
        if live and writers != {FIELD_MANAGER}:
            return None if obj["kind"] == SECRET.kind else "has another writer, and is left as it is"
        if live is None and obj == self.scaffold.instance():
            found = await client.get(CONFIG_MAP.ref(CM, self._namespace), metadata_only=True)
            return "is left out: that namespace has an Argo CD already" if found else None
        return None

    async def _unready(self, client: Client) -> str | None:
        """The first that is not ready is the likeliest cause."""
        scaffold = self.scaffold
        for ref in map(ref_of, (scaffold.instance(), scaffold.platform_root(), scaffold.tenants_root())):
            live = await client.get(ref)
            if live and not is_ready(live):
                why = dig(condition_of(live, "Ready"), "message", default="no status")
                return f"{ref} is not ready: {why}"
        return None


def _for_git(obj: Obj) -> Obj:
    """By this annotation, Argo CD's first sync removes the fields that the file in git does not have."""
    with_annotation: Obj = deep_merge(obj, {"metadata": {"annotations": {LAST_APPLIED: canonical_json(obj)}}})
    return with_annotation
