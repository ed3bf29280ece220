"""`kustomize edit` and `kustomize build`, as the repo server runs them, on a copy of what they need."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from argosy.core.objects import Obj, json_for_yaml
from argosy.manifests import SourceError, Unsupported, helm, limits
from argosy.manifests.charts import Charts
from argosy.manifests.documents import Documents, map_in
from argosy.manifests.jobs import Job, Request
from argosy.manifests.trees import Budget, Files, Tree, normal

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_BUILD_OPTIONS = "kustomize.buildOptions"
_REMOTE = re.compile(r"[a-z][-+.a-z0-9]*:|[^/]*@|github\.com[/:]", re.IGNORECASE)
_FLAGS = {
    "label": {
        "forceCommonLabels": "--force",
        "labelWithoutSelector": "--without-selector",
        "labelIncludeTemplates": "--include-templates",
    },
    "annotation": {"forceCommonAnnotations": "--force"},
}


def job(request: Request, charts: Charts) -> Job:
    options, tree, folder = request.source.get("kustomize") or {}, request.tree, request.folder
    allowed = request.app.settings.get(_BUILD_OPTIONS, "")
    components = options.get("components") or []
    if options.get("ignoreMissingComponents"):
        components = [each for each in components if tree.is_folder(posixpath.join(folder, each))]
    added = {"patches": options.get("patches") or [], "components": components}
    inputs = tree.once(
        ("kustomize", folder, json_for_yaml(added)), lambda: _Inputs(tree, charts, folder, added)
    )

    # Of the instance's build options only these two are obeyed. The others run plugins.
    build = ["build", "."]
    if "LoadRestrictionsNone" in allowed:
        build.append("--load-restrictor=LoadRestrictionsNone")
    if inputs.charts:
        if "--enable-helm" not in allowed:
            raise Unsupported(f"it has helmCharts, and no {_BUILD_OPTIONS} with --enable-helm is in sight")
        version, apis = request.capabilities(options)
        build += ["--enable-helm", f"--helm-kube-version={version}"]
        build += [f"--helm-api-versions={api}" for api in apis.split(",")]
    steps = [*_edits(request, options), build]
    return Job.of("kustomize", steps, folder, {"": inputs.files}, may_vary=bool(inputs.charts))


def _edits(request: Request, options: Obj) -> Iterator[list[str]]:
    for option, field in (
        ("namePrefix", "nameprefix"),
        ("nameSuffix", "namesuffix"),
        ("namespace", "namespace"),
    ):
        if options.get(option):
            yield ["edit", "set", field, "--", options[option]]
    if images := options.get("images"):
        yield ["edit", "set", "image", "--", *map(request.expanded, images)]
    if replicas := options.get("replicas"):
        yield ["edit", "set", "replicas", "--", *(f"{each['name']}={each['count']}" for each in replicas)]
    for what, flags in _FLAGS.items():
        if entries := options.get(f"common{what.title()}s"):
            expand = request.expanded if what == "label" or options.get("commonAnnotationsEnvsubst") else str
            pairs = (f"{key}:{expand(value)}" for key, value in sorted(entries.items()))
            yield [
                "edit",
                "add",
                what,
                *(flag for key, flag in flags.items() if options.get(key)),
                "--",
                *pairs,
            ]


class _Inputs:
    """The files that a kustomization leads to. Each kustomization is copied as it was understood here."""

    def __init__(self, tree: Tree, charts: Charts, folder: str, added: Obj) -> None:
        self._tree, self._repositories, self._budget = tree, charts, Budget()
        self._contents: dict[str, bytes] = {}
        self.charts = 0
        self._kustomization(folder, added, 0)
        self.files = Files(self._contents)

    def _kustomization(self, folder: str, added: Obj, depth: int) -> None:
        paths = (posixpath.join(folder, name) for name in NAMES)
        if not (file := next(filter(self._tree.is_file, paths), None)):
            raise SourceError(
                f"{folder or 'the source'} has no kustomization.yaml", "add one, or fix the path"
            )
        if depth > limits.MAX_NESTING:
            raise SourceError(f"{file} is more than {limits.MAX_NESTING} bases deep")
        if file in self._contents:
            return
        self._contents[file] = b""
        fields = map_in(self._tree.read(file, self._budget), file)
        for key, more in added.items():
            if more:
                had = _listed(fields.get(key))
                fields[key] = [*had, *(each for each in more if key == "patches" or each not in had)]
        for key, entries in fields.items():
            if key.casefold() in ("resources", "bases", "components") and isinstance(entries, list):
                fields[key] = [self._resource(folder, str(entry), depth) for entry in entries]
        for entry in _at(fields, "generators|transformers|validators"):
            self._plugins(folder, str(entry))
        self._named_files(folder, fields)
        self._helm_charts(folder, fields)
        self._contents[file] = json_for_yaml(fields).encode()

    def _resource(self, folder: str, entry: str, depth: int) -> str:
        path = _local(folder, entry)
        if not self._tree.is_folder(path):
            self._file(folder, entry)
            return entry
        self._kustomization(real := self._tree.real(path), {}, depth + 1)
        return "./" + posixpath.relpath(f"/{real}", f"/{folder}")

    def _file(self, folder: str, entry: str) -> bytes:
        if (path := _local(folder, entry)) not in self._contents:
            self._contents[path] = self._tree.read(path, self._budget)
        return self._contents[path]

    def _named_files(self, folder: str, fields: Obj) -> None:
        """Of a kustomization, or of the settings of one of Kustomize's own generators and transformers."""
        generators = [fields, *_at(fields, "configMapGenerator|secretGenerator")]
        entries = [
            *_at(fields, "crds|configurations|path|targetFilePath"),
            *_at(fields, "patches|patchesJson6902|replacements|openapi", "path"),
            *(each for each in _at(fields, "patchesStrategicMerge|paths") if not _is_inline(each)),
            *(each for generator in generators for each in _at(generator, "envs|env")),
            *(str(each).split("=", 1)[-1] for generator in generators for each in _at(generator, "files")),
        ]
        for entry in filter(None, entries):
            self._file(folder, str(entry))

    def _plugins(self, folder: str, entry: str) -> None:
        if not _is_inline(entry) and self._tree.is_folder(_local(folder, entry)):
            raise Unsupported(
                f"{folder or '.'} builds its generators or transformers from the folder {entry}"
            )
        text = entry.encode() if _is_inline(entry) else self._file(folder, entry)
        for settings in Documents().objects_in(text, entry[:100]):
            if settings["apiVersion"] != "builtin" or settings["kind"].startswith("Helm"):
                raise Unsupported(f"{folder or '.'} uses the Kustomize plugin {settings['kind']}")
            self._named_files(folder, settings)

    def _helm_charts(self, folder: str, fields: Obj) -> None:
        """Puts each chart where Kustomize looks before it would download it."""
        if any(_at(fields, "helmChartInflationGenerator")) or any(_at(fields, "helmGlobals", "configHome")):
            raise Unsupported(f"{folder or '.'} gives Helm settings or plugins of its own")
        home = _local(folder, str(_only(fields, "helmGlobals", "chartHome") or "charts"))
        for chart in _at(fields, "helmCharts"):
            self.charts += 1
            name, version, url = (str(_only(chart, key) or "") for key in ("name", "version", "repo"))
            words = [name, version, *map(str, _at(chart, "releaseName"))]
            if not name or any(word.startswith(("-", ".")) or "/" in word for word in words):
                raise SourceError(f"a chart in {folder or '.'} has an illegal name, version or releaseName")
            path = posixpath.join(home, f"{name}-{version}" if url and version else "", name)
            if self._tree.is_folder(path) or not url:
                loaded = helm.load(self._tree, path, self._repositories)
            else:
                loaded = helm.load(
                    self._repositories.get(url, name, version or "*").tree, "", self._repositories
                )
            if loaded.refers_out:
                raise Unsupported(f"the schema of the chart {name} refers to something outside the source")
            self._contents |= {f"{path}/{file}": data for file, data in loaded.files.contents.items()}
            for entry in map(str, _at(chart, "valuesFile|additionalValuesFiles")):
                if "," in entry:
                    raise SourceError(f"Helm would take the value file {entry} for two", "rename it")
                self._file(folder, entry)


def _local(folder: str, entry: str) -> str:
    if _REMOTE.match(entry):
        raise Unsupported(f"{folder or '.'} refers to {entry}, which is outside the source")
    return normal(posixpath.join(folder, entry))


def _is_inline(entry: object) -> bool:
    """Kustomize takes for a path whatever it cannot read as objects."""
    with suppress(SourceError):
        return isinstance(entry, str) and bool(Documents().objects_in(entry.encode(), ""))
    return False


def _at(value: Any, *path: str) -> Iterator[Any]:
    """The values at these keys, through lists. Kustomize reads a key in any letter case."""
    for each in _listed(value):
        if not path:
            yield each
        elif isinstance(each, dict):
            for key, inner in each.items():
                if key.casefold() in path[0].casefold().split("|"):
                    yield from _at(inner, *path[1:])


def _only(value: Any, *path: str) -> Any:
    first, *others = [*_at(value, *path)] or [None]
    if others:
        raise SourceError(f"a kustomization gives {path[-1]} twice", "remove one")
    return first


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
