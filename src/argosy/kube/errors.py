"""What can go wrong between a kubeconfig and an answer."""

from argosy.core.objects import Obj, dig


class KubeError(Exception):
    """Its text is fit to show to a user."""


class ConfigError(KubeError):
    """The kubeconfig cannot be used."""


class Unreachable(KubeError):
    """No answer came."""


class ApiError(KubeError):
    """The API server said no."""

    def __init__(self, code: int, status: Obj) -> None:
        super().__init__(status.get("message") or f"the API server answered {code}")
        self.code = code
        self.reason: str = status.get("reason", "")
        self.is_status = status.get("kind") == "Status"
        """Whether Kubernetes said so, and not some other server in its place or in front of it."""
        self.causes: list[Obj] = dig(status, "details", "causes", default=[])


class NotServed(ApiError):
    """The cluster has no such kind."""

    def __init__(self, api_version: str, kind: str) -> None:
        message = f"the cluster does not serve {kind} in {api_version}"
        super().__init__(404, {"message": message, "reason": "NotServed"})
