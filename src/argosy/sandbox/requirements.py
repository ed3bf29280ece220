"""What a sandbox needs of a machine. Unlike the other modules, this one can be imported on any."""

import importlib.util
import platform
import shutil

from argosy.sandbox import SandboxError


def check_platform() -> None:
    system, processor = platform.system(), platform.machine()
    if (system, processor) != ("Linux", "x86_64"):
        raise SandboxError(
            f"the sandbox runs only on Linux on x86_64, and this is {system} on {processor}; "
            "`argosy install` puts Argosy on any cluster, such as one made by kind or minikube"
        )


def check_tools() -> None:
    if importlib.util.find_spec("rattler") is None:
        raise SandboxError("the sandbox needs an extra that is not installed: pip install 'argosy[sandbox]'")
    if shutil.which("git") is None:
        raise SandboxError("the sandbox needs git, which is not on the PATH")
