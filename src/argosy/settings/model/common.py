"""Field types and the status that the settings kinds share."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from argosy.core.fields import text_type
from argosy.core.model import Model


def _checked_web_url(url: str) -> str:
    if len(url) > 2048 or not re.fullmatch(r"https?://[^\x00-\x20\x7f/?#][^\x00-\x20\x7f]*", url):
        raise ValueError("is not a web address; write it like https://example.com/path")
    if re.match(r"https?://[^/?#]*@", url):
        raise ValueError("holds credentials; remove them")
    return url


# No pattern in the CRD: the API server's error would repeat a password.
WebUrl = Annotated[str, AfterValidator(_checked_web_url)]

_group_glob = text_type(
    r"[-*.a-z0-9]*", 253, "is not an API group; write it like apps or *.example.com, with no version"
)
_kind_glob = text_type(r"[*A-Za-z][-*A-Za-z0-9]*", 63, 'is not a kind; write it like Deployment, or "*"')
_word = text_type(r"[-_a-zA-Z0-9]+", 63, "is not a legal name; use letters, digits, '-' and '_'")
_list_item = text_type(r"[^\x00-\x20\x7f,]+", 317, "holds a space or a comma; give each its own entry")

GroupGlob = Annotated[str, *_group_glob]
KindGlob = Annotated[str, *_kind_glob]
Word = Annotated[str, *_word]
ListItem = Annotated[str, *_list_item]
Lua = Annotated[str, Field(min_length=1, max_length=65536)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
PositiveCount = Annotated[int, Field(ge=1, le=2**31 - 1)]


class SettingsStatus(Model):
    """What it wrote, and for which Argo CD."""

    argocd_version: str | None = None
    """The version of the Argo CD in its namespace."""
    keys: list[str] | None = None
    """The keys that it wrote, each as the name of a ConfigMap or Secret, a slash and the key."""
