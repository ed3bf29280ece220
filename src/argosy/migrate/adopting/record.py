"""What `adopt` has found and done, kept in a Secret beside Argo CD. It is written before anything is changed,
so that an interrupted run can be finished or undone."""

import gzip
import zlib
from collections.abc import Iterable
from typing import Self

import msgspec

from argosy.core.apikinds import SECRET
from argosy.core.marks import FIELD_MANAGER, GROUP
from argosy.core.merging import merge_patch
from argosy.core.objects import Obj, Ref, annotations_of, decode_data, dig, encode_data, ref_of, with_metadata
from argosy.kube.client import Client
from argosy.migrate.importing.importer import MigrationError

INSTALL = "argosy-adoption"
TENANTS = "argosy-adoption-tenants"

_KEY = "record.json.gz"
_MAX_BYTES = 1000 * 1024


class Record(msgspec.Struct, rename="camel"):
    saved: list[Obj] = []
    """Each object as it was before the first step that touched it. Of a Secret, only the metadata."""
    resources: list[Ref] = []
    """Those that the objects were handed to."""
    made: list[Ref] = []
    """What goes on the way back, besides the resources."""
    respelt: list[str] = []
    """Keys of argocd-cm that resources now say in another way."""
    retired: list[Ref] = []
    """Objects whose place others take."""

    @classmethod
    async def load(cls, client: Client, ref: Ref) -> Self | None:
        if (secret := await client.get(ref)) is None:
            return None
        try:
            return msgspec.json.decode(gzip.decompress(decode_data(secret)[_KEY]), type=cls)
        except (KeyError, OSError, EOFError, zlib.error, msgspec.DecodeError):
            raise MigrationError(f"{ref} holds no record of an adoption; restore it, or delete it") from None

    def save(self, objects: Iterable[Obj]) -> None:
        known = set(map(ref_of, self.saved))
        for obj in objects:
            if (ref := ref_of(obj)) not in known:
                known.add(ref)
                left_out = ("status", "operation", *(("data",) if ref.api_kind == SECRET else ()))
                self.saved.append(_before_argosy({key: obj[key] for key in obj if key not in left_out}))

    async def store(self, client: Client, ref: Ref) -> None:
        for refs in (self.resources, self.made, self.retired):
            refs[:] = dict.fromkeys(refs)
        packed = gzip.compress(msgspec.json.encode(self), mtime=0)
        if len(packed) > _MAX_BYTES:
            remedy = f"adopt fewer at a time, and delete {ref} once you need no way back for the earlier ones"
            raise MigrationError(f"the old objects are too many to save in one Secret; {remedy}")
        await client.apply(SECRET.new(ref.name, ref.namespace, data=encode_data({_KEY: packed})))


def _before_argosy(obj: Obj) -> Obj:
    """A workload that is saved in the second step bears the marks by which the first restarted it."""

    def unmarked(holder: Obj | None) -> Obj:
        marks = [key for key in annotations_of(holder) if key.startswith(f"{GROUP}/")]
        return {"metadata": {"annotations": dict.fromkeys(marks)}} if marks else {}

    template = unmarked(dig(obj, "spec", "template"))
    clean: Obj = merge_patch(obj, unmarked(obj) | ({"spec": {"template": template}} if template else {}))
    managers = dig(obj, "metadata", "managedFields", default=[])
    theirs = [each for each in managers if not each["manager"].startswith(FIELD_MANAGER)]
    return with_metadata(clean, managedFields=theirs)
