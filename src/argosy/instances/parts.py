"""The variables, arguments and volumes of a Pod's main container, gathered step by step."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from argosy.core.fields import SecretKeyRef
from argosy.core.objects import Obj


@dataclass
class Parts:
    """A later variable, volume or mount replaces an earlier one of the same name or path."""

    args: list[str] = field(default_factory=list)
    env: dict[str, Obj] = field(default_factory=dict)
    volumes: dict[str, Obj] = field(default_factory=dict)
    mounts: dict[str, Obj] = field(default_factory=dict)

    def set(self, name: str, text: str) -> None:
        self.env[name] = {"name": name, "value": literal(text)}

    def set_from(self, name: str, **source: Obj) -> None:
        self.env[name] = {"name": name, "valueFrom": source}

    def set_secret(self, name: str, ref: SecretKeyRef) -> None:
        self.set_from(name, secretKeyRef=ref.dump())

    def mount(self, path: str, name: str, **source: Obj) -> None:
        self.volumes[name] = {"name": name, **source}
        self.mounts[path] = {"name": name, "mountPath": path}

    def mount_scratch(self, path: str, name: str) -> None:
        self.mount(path, name, emptyDir={})

    def mount_secret(
        self, path: str, name: str, secret: str, files: Mapping[str, str], *, optional: bool = False
    ) -> None:
        """`files` maps each file's name to the key that fills it."""
        items = [{"key": key, "path": file} for file, key in files.items()]
        self.mount(path, name, secret={"secretName": secret, "items": items, "optional": optional})

    def secret_keys(self) -> list[tuple[str, str]]:
        """The name and key of every Secret value that the container is given."""
        variables = (variable.get("valueFrom", {}).get("secretKeyRef") for variable in self.env.values())
        volumes = (volume.get("secret") for volume in self.volumes.values())
        return [
            *((ref["name"], ref["key"]) for ref in variables if ref),
            *(
                (source["secretName"], item["key"])
                for source in volumes
                if source
                for item in source["items"]
            ),
        ]


def literal(text: str) -> str:
    """Keeps the kubelet from reading `$(NAME)` in a variable or an argument."""
    return text.replace("$", "$$")


def same_names(*keys: str) -> dict[str, str]:
    return {key: key for key in keys}
