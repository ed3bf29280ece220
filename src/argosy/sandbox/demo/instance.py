"""The platform team's own Argo CD."""

import asyncio
import json

from argosy.sandbox import programs
from argosy.sandbox.demo.stage import Stage, Tip, demo_file

_PASSWORD = (
    "kubectl -n argocd get secret argocd-initial-admin-secret -o jsonpath='{.data.password}' | base64 -d"
)


async def start_argocd(stage: Stage) -> list[Tip]:
    version = programs.NEWEST_ARGOCD
    if not programs.is_cached(programs.argocd_package(version)):
        stage.report(f"Downloading Argo CD {version} from conda-forge, once")
        await asyncio.to_thread(programs.argocd, version)
    stage.report(f"Asking Argosy for Argo CD {version}")
    _namespace, *resources = await stage.apply(demo_file("instance.yaml", version=version))
    await stage.until_ready(*reversed(resources))
    address = json.loads(stage.folder.services.read_bytes())["argocd/argocd-server:443"]
    login = f'argocd login {address} --insecure --username admin --password "$({_PASSWORD})"'
    return [
        Tip("See what is there", ["argosy status", "kubectl get argosy -A", "kubectl -n argocd get pods"]),
        Tip("Ask Argo CD itself", [login, "argocd app list"]),
    ]
