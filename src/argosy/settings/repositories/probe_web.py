"""The probe over HTTP: Git, Helm repositories and OCI registries."""

from argosy.argocd.remotes.web import Web, connected
from argosy.settings.repositories.probe import REACHABLE, Probe, Verdict

_ANONYMOUS = Verdict("Reachable", "The registry answers, and there are no credentials to try")


async def probe_web(probe: Probe) -> Verdict:
    async with connected(probe) as web:
        if probe.address.scheme in ("oci", ""):
            return await _ask_registry(web)
        is_git = probe.fields.get("type") == "git"
        await web.file("/info/refs?service=git-upload-pack" if is_git else "/index.yaml")
        return REACHABLE


async def _ask_registry(web: Web) -> Verdict:
    address = web.remote.address
    if not (name := address.path.strip("/") if address.scheme == "oci" else ""):
        return await _sign_in(web)
    answer = await web.from_registry(f"/v2/{name}/tags/list")
    if not (answer.status == 404 and await _has_images_below(web, name)):
        web.accepted(answer)
    return REACHABLE


async def _sign_in(web: Web) -> Verdict:
    """All that can be tried where the URL names no image, as that of a registry of charts does not."""
    if web.authorization:
        web.accepted(await web.from_registry("/v2/"))
        return REACHABLE
    answer = await web.request(web.registry_url("/v2/"), None)
    # Public registries ask for a token too, and some give an anonymous one only for a named image.
    if answer.asks_for_token:
        return _ANONYMOUS
    web.accepted(answer)
    return REACHABLE


async def _has_images_below(web: Web, name: str) -> bool:
    """Whether the name is a folder, such as one of charts. Only a registry with a catalog tells."""
    answer = await web.from_registry(f"/v2/_catalog?n=1&last={name}/")
    return answer.status == 200 and f'"{name}/'.encode() in answer.body
