"""Stand-ins for container images: folders of programs that take the place of /usr/local/bin."""

import asyncio
import shlex
from pathlib import Path

from argosy.argocd.versions import OLDEST, Version, image_name
from argosy.core.objects import Obj
from argosy.sandbox import SandboxError, programs
from argosy.sandbox.pods import CannotStart

_ARGOCD_NAMES = (
    "argocd",
    "argocd-application-controller",
    "argocd-applicationset-controller",
    "argocd-cmp-server",
    "argocd-dex",
    "argocd-k8s-auth",
    "argocd-notifications",
    "argocd-repo-server",
    "argocd-server",
)
# Init containers copy Argo CD's program, 225 MB, into a volume. A link does as well.
_CP = """\
#!/bin/sh
argocd={argocd}
case " $* " in *" $argocd "*) for target; do :; done; exec ln -sf "$argocd" "$target";; esac
exec /bin/cp "$@"
"""
_DEX = "#!/bin/sh\nexec sleep infinity\n"  # conda-forge has no Dex


def identify(container: Obj) -> tuple[str, str]:
    """The stand-in for a container's image, and its version where that matters."""
    name, version = image_name(container["image"]), Version.of_image(container["image"])
    if name == "argocd" and version and version >= OLDEST:
        return name, programs.nearest_argocd(version)
    if name in ("redis", "dex"):
        return name, ""
    program = (container.get("command") or container.get("args") or [""])[0]
    mounts = (mount["mountPath"] for mount in container.get("volumeMounts", []))
    if any(Path(program).is_relative_to(mount) for mount in mounts):
        return "sidecar", ""
    raise CannotStart(
        "ErrImagePull",
        f"the sandbox cannot run {container['image']}: it has only redis, dex "
        f"and argocd {', '.join(programs.ARGOCD_VERSIONS)}",
    )


def substitution(container: Obj) -> str | None:
    """What to tell the user if another version of Argo CD runs than the container names."""
    name, build = identify(container)
    if name != "argocd" or Version.of_image(container["image"]) == Version.parse(build):
        return None
    return f"the sandbox runs Argo CD {build} for {container['image']}: conda-forge has no nearer build"


def command_line(container: Obj) -> list[str]:
    """A container's command and arguments, after its image's entry point."""
    words: list[str] = container.get("command", []) + container.get("args", [])
    if identify(container)[0] == "redis" and (not words or words[0][:1] == "-" or words[0].endswith(".conf")):
        return ["redis-server", *words]
    if not words:
        raise CannotStart("CreateContainerError", "no command specified")
    return words


class Images:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = asyncio.Lock()

    async def pull(self, container: Obj) -> Path:
        """The folder of the image's programs. A version of Argo CD is downloaded on first demand."""
        name, version = identify(container)
        image = self._folder / f"{name}{version}"
        async with self._lock:
            if not image.exists():
                try:
                    await asyncio.to_thread(_build, image, name, version)
                except SandboxError as error:
                    raise CannotStart("ErrImagePull", str(error)) from error
        return image


def _build(image: Path, name: str, version: str) -> None:
    links = {tool: programs.program(tool) for tool in ("helm", "kustomize", "redis-cli", "redis-server")}
    if name == "argocd":
        links |= dict.fromkeys(_ARGOCD_NAMES, programs.argocd(version))
    image.mkdir(parents=True)
    for link, target in links.items():
        (image / link).symlink_to(target)
    for script, text in {"cp": _CP.format(argocd=shlex.quote(str(image / "argocd"))), "dex": _DEX}.items():
        (image / script).write_text(text)
        (image / script).chmod(0o755)
