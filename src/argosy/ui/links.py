"""Links into Argo CD's own page."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from argosy.argocd.settings_keys import CM
from argosy.core.objects import Obj, dig, ref_of

# Whoever administers a namespace chooses its Argo CD's URL, so it could be a `javascript:` one.
_WEB_ADDRESS = re.compile(r"https?://[^\s?#]+")


class Links:
    def __init__(self, instances: Iterable[Obj], config_maps: Iterable[Obj]) -> None:
        urls = [
            *((obj, dig(obj, "status", "url")) for obj in instances),
            *((obj, dig(obj, "data", "url")) for obj in config_maps if ref_of(obj).name == CM),
        ]
        self._homes = {
            ref_of(obj).namespace: url.rstrip("/") for obj, url in urls if url and _WEB_ADDRESS.fullmatch(url)
        }

    def home(self, namespace: str) -> str | None:
        return self._homes.get(namespace)

    def application(self, namespace: str, name: str) -> str | None:
        home = self.home(namespace)
        return f"{home}/applications/{quote(namespace)}/{quote(name)}" if home and name else None
