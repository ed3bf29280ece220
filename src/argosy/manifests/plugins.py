"""Finds the sources that Argo CD would give to a config management plugin. None is ever run."""

import posixpath
from fnmatch import fnmatchcase

from argosy.core.objects import Obj
from argosy.manifests import Unsupported
from argosy.manifests.jobs import Request
from argosy.manifests.trees import Budget


def refuse_named(source: Obj) -> None:
    if (plugin := source.get("plugin")) is not None:
        name = plugin.get("name") if isinstance(plugin, dict) else None
        raise Unsupported(f"it uses the plugin {name}" if name else "it uses a plugin")


def refuse_discovered(request: Request) -> None:
    """For a source with no tool's options, Argo CD asks the plugins before it looks for a chart."""
    for name, glob in request.app.discovering:
        if glob is None:
            raise Unsupported(f"the plugin {name} may take it, which only that plugin's command can tell")
        paths = request.tree.walk(request.folder, follow=False, budget=Budget())
        if any(_matches(path, posixpath.normpath(glob)) for path in paths):
            raise Unsupported(f"the plugin {name} takes it, for its {glob}")


def _matches(path: str, glob: str) -> bool:
    if "**" in glob:
        return fnmatchcase(path, glob.replace("**/", "*"))
    # A folder counts as well as a file.
    parts, wanted = path.split("/"), glob.split("/")
    return len(parts) >= len(wanted) and all(map(fnmatchcase, parts, wanted))
