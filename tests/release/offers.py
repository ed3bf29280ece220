"""What an Argosy offers, as words by subject. It uses only what is public, so any release can run it.

A later Argosy may add subjects and words. A word that starts with `!` is something that users must give,
and of those it may only drop some.
"""

import ast
import inspect
import json
import pkgutil
import re
import shutil
import sys
import tempfile
import urllib.request
from collections import defaultdict
from enum import Enum
from pathlib import Path

import click
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

import argosy
from argosy.cli.main import main
from argosy.core.crd import crd_of
from argosy.core.objects import ref_of
from argosy.kinds import CATALOG
from tests.release.source import DATA
from tests.support.ui import argosy_ui

SOURCE = Path(argosy.__file__).parents[1]
_PUBLIC_MODULE = re.compile(r"argosy\.(core\..+|cli\.main|(.+\.)?kinds|.+\.model(\..+)?)")
_INPUT = str(Path(__file__).parent / "input.yaml")
_OBJECTS = ("after", "before", "items", "value")  # Output that holds others' formats.


def as_text(offers):
    return "".join(f"{subject}: {' '.join(words)}".rstrip() + "\n" for subject, words in offers.items())


def recorded(name):
    lines = (DATA / "offers" / f"{name}.txt").read_text().splitlines()
    return {subject: words.split() for subject, _, words in (line.partition(":") for line in lines)}


def breaks(released, present):
    for subject, words in released.items():
        if subject not in present:
            yield f"{subject} is gone"
            continue
        now = present[subject]
        yield from (f"{subject} has lost {word}" for word in words if word[0] != "!" and word not in now)
        yield from (
            f"{subject} now requires {word[1:]}" for word in now if word[0] == "!" and word not in words
        )


def commands(command=main, path="argosy"):
    context = click.Context(command)
    offers = {path: []}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            name, words = f"#{arguments.index(parameter) + 1}", ["many"] * (parameter.nargs == -1)
        else:
            name = max(parameter.opts, key=len)
            words = [each for each in (*parameter.opts, *parameter.secondary_opts) if each != name]
            words += ["flag" if parameter.is_flag else "value", *["many"] * parameter.multiple]
        words += [f"={choice}" for choice in getattr(parameter.type, "choices", ())]
        offers[f"{path} {name}"] = words + _default(parameter.default or None)
        offers[path] += [f"!{name}"] * parameter.required
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        offers |= commands(command.get_command(context, name), f"{path} {name}")
    return offers


def kinds():
    offers = {}
    for kind in CATALOG.kinds:
        spec = crd_of(kind)["spec"]
        names, (version,) = spec["names"], spec["versions"]
        offers[f"kind {names['kind']}"] = [
            *(f"{spec['group']}/{version['name']}", spec["scope"], names["plural"]),
            *(*names.get("shortNames", ()), *names.get("categories", ())),
            *(f"column={column['name'].replace(' ', '-')}" for column in version["additionalPrinterColumns"]),
        ]
        offers |= _fields(version["schema"]["openAPIV3Schema"], names["kind"])
    return offers


def chart():
    return _fields(json.loads((SOURCE.parent / "charts/argosy/values.schema.json").read_text()), "values")


def _fields(schema, path):
    """A line for each block, enum and default. Any other field is only a word of its block."""
    words = [*_default(schema.get("default")), *(f"={value}" for value in schema.get("enum", ()))]
    words += [f"!{name}" for name in schema.get("required", ())]
    below = {}
    for name, field in schema.get("properties", {}).items():
        words += [f".{name}={each}" for each in _types(field)]
        below |= _fields(field, f"{path}.{name}")
    if inner := _element(schema):
        below |= _fields(inner, f"{path}[]")
    return ({path: words} if words else {}) | below


def _types(field):
    if field.get("x-kubernetes-int-or-string"):
        return ["integer", "string"]
    own, inner = field.get("type", "any"), _element(field)
    return [f"{own}[{each}]" for each in _types(inner)] if inner else [own]


def _element(field):
    return field.get("items") or field.get("additionalProperties")


def _default(value):
    is_word = isinstance(value, str | int) and re.fullmatch(r"\S{1,40}", str(value))
    return [f"default={value}"] if is_word else []


def python(names=None):
    """Of these names, wherever they are now defined; by default, of all that public modules define."""
    offers = {}
    for name in names or _public_names():
        try:
            value = pkgutil.resolve_name(name)
        except (AttributeError, ImportError):
            continue
        if inspect.ismodule(value):
            offers[name] = [f".{member}" for member in (dir(value) if names else _members(value))]
        else:
            offers[name] = interface(value)
    return offers


def _public_names():
    for file in sorted(SOURCE.glob("argosy/**/*.py")):
        module = ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
        if _PUBLIC_MODULE.fullmatch(module):
            yield module
            yield from _callables(ast.parse(file.read_text()), module)


def _callables(node, path):
    for each in node.body:
        if isinstance(each, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and each.name[0] != "_":
            if callable(getattr(pkgutil.resolve_name(path), each.name)):
                yield f"{path}.{each.name}"
            if isinstance(each, ast.ClassDef):
                yield from _callables(each, f"{path}.{each.name}")


def interface(value):
    if not inspect.isclass(value):
        return _signature(value) if inspect.isroutine(inspect.unwrap(value)) else []
    ours = [base for base in value.__mro__ if base.__module__.startswith("argosy.")]
    members = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    words = [f".{name}" for name in sorted(members - {"model_config"}) if name[0] != "_"]
    if issubclass(value, BaseModel):
        return words + [f"!{name}" for name, field in value.model_fields.items() if field.is_required()]
    is_built_here = any(vars(base).keys() & {"__init__", "__new__"} for base in ours)
    return words + (_signature(value) if is_built_here and not issubclass(value, Enum) else [])


def _members(module):
    """What it defines or passes on by name, and not what it merely imports."""
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(inspect.getsource(module)).body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        names += [getattr(each, "id", None) or getattr(each, "name", "_") for each in targets]
        names += [alias.name for alias in getattr(node, "names", ()) if alias.asname == alias.name]
    public = (name for name in dict.fromkeys(names) if name[0] != "_")
    return [name for name in public if type(getattr(module, name)).__name__ != "TypeVar"]


def _signature(function):
    words = []
    for place, (name, each) in enumerate(inspect.signature(function).parameters.items(), 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            words.append("*" if each.kind is each.VAR_POSITIONAL else "**")
        elif name != "self":
            words += [f"{name}#{place}" if each.kind is not each.KEYWORD_ONLY else f"{name}="]
            words += [f"!{name}"] * (each.default is each.empty)
    return words


def output_offline():
    return _outputs(
        "validate REPOSITORY",
        "validate INPUT -o json",
        "validate MISTAKE -o json",
        "validate --no-such-flag",
        "render INPUT -o json",
        "render MISTAKE",
        "fleet plan INPUT -o json",
        "check-upgrade INPUT --from 2.14 --to 3.4 -o json",
        "import INPUT -o json",
        "status --kubeconfig no-such-file",
    )


def repository():
    """What the repository that the release wrote amounts to, and that `init` leaves it as it is."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(DATA / "repository", f"{folder}/repository"))
        files = {file: file.read_bytes() for file in sorted(copy.rglob("*")) if file.is_file()}
        CliRunner().invoke(main, ["init", str(copy)], catch_exceptions=False)
        kept = [str(file.relative_to(copy)) for file, before in files.items() if file.read_bytes() == before]
        rendered = CliRunner().invoke(main, ["render", str(copy), "-o", "json"], catch_exceptions=False)
    offers = defaultdict(list, {"init keeps": kept})
    for ref in map(ref_of, json.loads(rendered.stdout)["items"]):
        offers[f"render makes {ref.api_kind.kind}"].append(f"{ref.namespace}/{ref.name}")
    return offers


def _outputs(*lines, env=None):
    """The exit code of each command line, and the fields of its JSON."""
    offers = {}
    mistake = "{apiVersion: argosy.dev/v1, kind: XNamespace, metadata: {name: shop}, spec: {onwer: {}}}"
    files = {"INPUT": _INPUT, "MISTAKE": "-", "REPOSITORY": str(DATA / "repository")}
    for line in lines:
        words = [files.get(word, word) for word in line.split()]
        result = CliRunner().invoke(main, words, input=mistake, env=env, catch_exceptions=False)
        subject = line.removesuffix(" -o json")
        offers[subject] = [f"exit={result.exit_code}"]
        if subject != line:
            assert result.stdout, f"{line}: {result.stderr}"
            offers |= _shape(json.loads(result.stdout), f"{subject} > ")
    return offers


def _shape(document, root):
    shape = defaultdict(set)

    def visit(value, path):
        if isinstance(value, list):
            for item in value:
                visit(item, f"{path}[]")
        for key, member in value.items() if isinstance(value, dict) else ():
            shape[path].add(f".{key}")
            if member is not None:
                shape[path].add(f".{key}={type(member).__name__}")
            if key not in _OBJECTS:
                visit(member, f"{path}.{key}")

    visit(document, root)
    return {path.rstrip(): sorted(words) for path, words in shape.items()}


def output_live(kubeconfig):
    """On the sandbox of scene.py."""
    return _outputs(
        "status -o json",
        "status XNamespace shop -o json",
        "diff INPUT -o json",
        "fleet status -o json",
        "fleet status halted --wait -o json",
        "fleet plan INPUT --live -o json",
        "fleet approve halted --wave no-such-wave",
        "check-upgrade --to 3.4 -o json",
        "adopt -n legacy --undo --dry-run -o json",
        "cluster join main --from-context cluster-2 --label ring=main -o json",
        env={"KUBECONFIG": str(kubeconfig)},
    )


def page(kubeconfig):
    offers = {}
    with argosy_ui(kubeconfig, "hub") as url:
        for route in ("", "api/hubs", "api/cell?hub=hub&namespace=argocd&component=halted&cluster=canary"):
            with urllib.request.urlopen(url + route) as answer:
                offers[f"/{route}"] = [answer.headers.get_content_type()]
                views = re.search(r"const VIEWS = \{(.*?)\n\};", answer.read().decode(), re.DOTALL)
            offers[f"/{route}"] += (
                [f"#/{view}" for view in re.findall(r"\n  (\w+):", views[1])] if views else []
            )
    return offers


def metrics(url):
    with urllib.request.urlopen(f"{url}/metrics") as answer:
        families = text_string_to_metric_families(answer.read().decode())
    return {
        family.name: [family.type, *sorted({label for sample in family.samples for label in sample.labels})]
        for family in families
        if family.name.startswith("argosy_") and not family.name.endswith("_created")
    }


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    print(as_text(globals()[name](*arguments)), end="")
