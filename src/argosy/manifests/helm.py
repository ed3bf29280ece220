"""`helm template`, with the arguments that the repo server gives it."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from argosy.argocd.globs import glob_matches
from argosy.argocd.version_ranges import Range, version_of
from argosy.core.objects import Obj, dig, json_for_yaml
from argosy.manifests import SourceError, Unsupported, limits
from argosy.manifests.charts import Charts, packed, unpacked
from argosy.manifests.documents import map_in
from argosy.manifests.jobs import Job, Request
from argosy.manifests.trees import Budget, Files, Tree, normal

_URL = re.compile(r"[A-Za-z][-+.A-Za-z0-9]*:")
# The functions whose results depend on chance, the clock, or the order of a map.
_VARYING = re.compile(
    rb"[\s({|](rand[A-Z]\w+|uuidv4|shuffle|gen[A-Z]\w+|htpasswd|bcrypt|encryptAES|now|ago"
    rb"|date|dateInZone|date_in_zone|htmlDate\w*|keys|values)[\s)}|]"
)
_SWITCHES = {"skipSchemaValidation": "--skip-schema-validation", "skipTests": "--skip-tests"}


class Loaded(NamedTuple):
    """A chart with its dependencies."""

    files: Files
    may_vary: bool
    refers_out: bool
    """Whether a schema of its values refers to a file or URL, which Helm would read."""


def job(request: Request, charts: Charts) -> Job:
    options, app = request.source.get("helm") or {}, request.app
    chart = load(request.tree, request.folder, charts)
    version, apis = request.capabilities(options)
    # Each value is joined to its flag, so that none can be taken for a flag.
    arguments = [
        "template",
        "chart",
        f"--name-template={options.get('releaseName') or app.release or app.name}",
    ]
    if namespace := options.get("namespace") or app.namespace:
        arguments.append(f"--namespace={namespace}")
    arguments += [f"--kube-version={version}", f"--api-versions={apis}", *_parameters(request, options)]

    given: dict[str, bytes] = {}

    def give(name: str, data: bytes) -> str:
        """Under a name of ours, as Helm would split one that holds a comma."""
        given[own := f"{len(given) + 1}-{re.sub(r'[^-.A-Za-z0-9]', '_', name)[-100:]}"] = data
        return f"values/{own}"

    for parameter in options.get("fileParameters") or ():
        if re.search(r"[=,]", parameter["name"]):
            raise SourceError(f'the file parameter "{parameter["name"]}" has = or , in its name', "rename it")
        tree, path = _located(request, parameter["path"])
        arguments.append(f"--set-file={parameter['name']}={give(path, _read(tree, path))}")
    arguments += [
        f"--values={give(path, _read(tree, path))}" for tree, path in _value_files(request, options)
    ]
    if (
        inline := json_for_yaml(options["valuesObject"])
        if options.get("valuesObject")
        else options.get("values")
    ):
        arguments.append(f"--values={give('values', inline.encode())}")

    arguments += [] if options.get("skipCrds") else ["--include-crds"]
    switched = options | ({"skipSchemaValidation": True} if chart.refers_out else {})
    arguments += [flag for option, flag in _SWITCHES.items() if switched.get(option)]
    may_vary = chart.may_vary or any(map(_may_vary, [*given.values(), " ".join(arguments).encode()]))
    return Job.of("helm", [arguments], "", {"chart": chart.files, "values": Files(given)}, may_vary=may_vary)


def load(tree: Tree, folder: str, charts: Charts) -> Loaded:
    def work() -> Loaded:
        if not tree.is_file(posixpath.join(folder, "Chart.yaml")):
            raise SourceError(
                f"{folder or 'the source'} has no Chart.yaml", "fix the path, or remove Helm's options"
            )
        files = _with_dependencies(tree, folder, charts)
        inside = list(_with_archives(files.contents.items(), Budget()))
        schemas = (data for name, data in inside if name.endswith("values.schema.json"))
        return Loaded(files, any(_may_vary(data) for _, data in inside), any(map(_refers_out, schemas)))

    return tree.once(("chart", folder), work)


def _parameters(request: Request, options: Obj) -> Iterator[str]:
    last = {(bool(each.get("forceString")), each["name"]): each for each in options.get("parameters") or ()}
    for (is_text, name), parameter in last.items():
        value = request.expanded(parameter.get("value", ""))
        if not (value.startswith("{") and value.endswith("}")):
            value = re.sub(r"(?<!\\),", r"\\,", value)
        yield f"--set{'-string' * is_text}={name}={value}"


def _value_files(request: Request, options: Obj) -> list[tuple[Tree, str]]:
    located = [_located(request, written) for written in options.get("valueFiles") or ()]
    named = {(tree, tree.real(path)) for tree, path in located if not _is_glob(path)}
    files = []
    for tree, path in located:
        found = [(tree, tree.real(each)) for each in _matches(tree, path)]
        if not (found or options.get("ignoreMissingValueFiles")):
            raise SourceError(f"there is no value file {path}", "add it, or set helm.ignoreMissingValueFiles")
        files += [each for each in found if not (_is_glob(path) and each in named)]
    return list(dict.fromkeys(files))


def _located(request: Request, written: str) -> tuple[Tree, str]:
    first, _, rest = written.partition("/")
    if first.startswith("$") and (lender := request.lender(first[1:])):
        return lender, normal(request.expanded(rest).lstrip("/"))
    if _URL.match(path := request.expanded(written)):
        raise Unsupported(f"the value file {path} is outside the source")
    return request.tree, normal(
        path.lstrip("/") if path.startswith("/") else posixpath.join(request.folder, path)
    )


def _read(tree: Tree, path: str) -> bytes:
    return tree.once(("read", path), lambda: tree.read(path))


def _is_glob(path: str) -> bool:
    return re.search(r"[*?\[]", path) is not None


def _matches(tree: Tree, pattern: str) -> list[str]:
    if not _is_glob(pattern):
        return [pattern] if tree.is_file(pattern) else []
    return tree.once(("glob", pattern), lambda: list(_glob(tree, "", pattern.split("/"), Budget())))


def _glob(tree: Tree, at: str, parts: list[str], budget: Budget) -> Iterator[str]:
    """`**` stands for any number of folders. A folder's own files come before those below it."""
    budget.spend(0)
    if not parts:
        yield from [at] if tree.is_file(at) else []
    elif not _is_glob(parts[0]):
        yield from _glob(tree, posixpath.join(at, parts[0]), parts[1:], budget)
    elif tree.is_folder(at):
        if is_deep := parts[0] == "**":
            yield from _glob(tree, at, parts[1:] or ["*"], budget)
        for name in tree.names(at):
            if glob_matches(parts[0], name):
                yield from _glob(tree, posixpath.join(at, name), parts if is_deep else parts[1:], budget)


def _with_dependencies(tree: Tree, folder: str, charts: Charts) -> Files:
    """What `helm dependency build` would add. Left to Helm, it would read any folder that the chart names."""
    files = tree.files(folder)
    wanted = _dependencies(files, "Chart.yaml", "requirements.yaml")
    present = dict(_subcharts(files)) if wanted else {}
    if {each["name"] for each in wanted} <= set(present.values()):
        return files
    locked = _dependencies(files, "Chart.lock", "requirements.lock")
    fetched = [each for each in wanted if each.get("repository")]
    replaced = {path for path, name in present.items() if name in {each["name"] for each in fetched}}
    contents = {path: data for path, data in files.contents.items() if path not in replaced}
    for number, dependency in enumerate(fetched):
        name, url = dependency["name"], str(dependency["repository"])
        if url.startswith("file://"):
            archive = packed(
                "chart", tree.files(tree.real(posixpath.join(folder, url.removeprefix("file://"))))
            )
        else:
            archive = charts.get(url, name, _version(dependency, locked)).archive.read_bytes()
        if archive not in contents.values():  # Two aliases share one archive.
            contents[f"charts/dependency-{number}.tgz"] = archive
    return Files(contents)


def _dependencies(files: Files, *names: str) -> list[Obj]:
    for name in names:
        if listed := map_in(files.contents.get(name, b""), name).get("dependencies"):
            if not (isinstance(listed, list) and all(isinstance(dig(each, "name"), str) for each in listed)):
                raise SourceError(f"a dependency in {name} has no name", "give each a name and a version")
            return list(listed)
    return []


def _subcharts(files: Files) -> Iterator[tuple[str, str]]:
    """The file that makes each, and its name."""
    for path, data in files.contents.items():
        if re.fullmatch(r"charts/[^/_.][^/]*\.tgz", path):
            metadata = next((text for name, text in unpacked(data, Budget()) if name == "Chart.yaml"), b"")
            yield path, str(map_in(metadata, path).get("name"))
        elif re.fullmatch(r"charts/[^/_.][^/]*/Chart\.yaml", path):
            yield path + "/", str(map_in(data, path).get("name"))


def _version(dependency: Obj, locked: list[Obj]) -> str:
    wanted = str(dependency.get("version") or "*")
    if not locked:
        return wanted
    allowed = Range.parse(wanted)
    for each in locked:
        is_same = (each["name"], each.get("repository")) == (dependency["name"], dependency["repository"])
        if (
            is_same
            and allowed
            and (version := version_of(str(each.get("version"))))
            and allowed.allows(version)
        ):
            return str(each["version"])
    problem = f"the chart's lock file has no {dependency['name']} {wanted}"
    raise SourceError(problem, "run `helm dependency update`, and commit the lock file")


def _with_archives(
    files: Iterable[tuple[str, bytes]], budget: Budget, depth: int = 0
) -> Iterator[tuple[str, bytes]]:
    if depth > limits.MAX_NESTING:
        raise SourceError(f"charts hold charts more than {limits.MAX_NESTING} levels deep")
    for name, data in files:
        if re.search(r"(^|/)charts/[^/]*\.tgz$", name):
            yield from _with_archives(unpacked(data, budget), budget, depth + 1)
        else:
            yield name, data


def _may_vary(text: bytes) -> bool:
    return any(_VARYING.search(b" %b " % piece.partition(b"}}")[0]) for piece in text.split(b"{{")[1:])


def _refers_out(schema: bytes) -> bool:
    references: list[str] = []

    def note(pairs: list[tuple[str, Any]]) -> None:
        named = (value for key, value in pairs if key in ("$ref", "$dynamicRef", "$recursiveRef", "$schema"))
        references.extend(value for value in named if isinstance(value, str))

    try:
        json.loads(schema, object_pairs_hook=note)
    except (ValueError, RecursionError):
        return True
    return not all(re.match(r"#|https?://json-schema\.org/", each) for each in references)
