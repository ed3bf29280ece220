"""Where an app's manifests come from, as users write it and as an Application holds it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema, model_validator
from pydantic.alias_generators import to_camel

from argosy.argocd.repository_urls import chart_registry_url, without_user_name
from argosy.core.fields import Annotations, Labels, Line, text_type
from argosy.core.findings import did_you_mean
from argosy.core.model import Model
from argosy.core.objects import Obj, json_for_yaml

MAX_SOURCES = 20
_DIGITS = "[0-9]{1,9}"
_SHORT_FORMS = {"values_object": "values", "value_files": "value_files", "release_name": "release_name"}
"""Helm's fields that a source also has, with their names there."""
_KUSTOMIZE_MODIFIERS = {
    "commonAnnotationsEnvsubst",
    "forceCommonAnnotations",
    "forceCommonLabels",
    "labelIncludeTemplates",
    "labelWithoutSelector",
}


def checked_repo_url(url: str) -> str:
    if not url or len(url) > 2048 or re.search(r"[\x00-\x20\x7f]", url):
        raise ValueError("is not a URL; write it like https://git.example.com/team/app.git")
    if re.match(r"https?://[^/]*@|[a-z]+://[^/:]*:[^/]*@", without_user_name(url), re.IGNORECASE):
        raise ValueError("holds credentials; remove all up to the @, and give them in a Repository")
    return url


# No pattern in the CRD: the API server's error would repeat a password.
RepoUrl = Annotated[str, AfterValidator(checked_repo_url)]
_source_name = text_type(r"[-_A-Za-z0-9]+", 63, "is not a legal name; use letters, digits, '-' and '_'")
SourceName = Annotated[str, *_source_name]


class NameValue(Model):
    """A named value."""

    name: Line
    """Its name."""
    value: str
    """Its value."""


class HelmParameter(NameValue):
    """One `--set` of Helm."""

    force_string: bool | None = None
    """Keep the value as text, like `--set-string`."""


class HelmFileParameter(Model):
    """One `--set-file` of Helm."""

    name: Line
    """The value's name."""
    path: Line
    """The file that holds it."""


class Helm(Model):
    """Helm's options, as in an Application. The commonest three can also stand in the source itself."""

    values_object: Obj | None = None
    """The same as the source's values."""
    value_files: list[Line] | None = None
    """The same as the source's valueFiles."""
    release_name: Line | None = None
    """The same as the source's releaseName."""
    values: str | None = None
    """Values as YAML text, instead of the source's values. No override merges into it."""
    version: Literal["v3", "v4"] | None = None
    """Changes nothing, as Argo CD has only one Helm. Before Argo CD 3.5, only v3 is accepted."""
    parameters: list[HelmParameter] | None = None
    """Single values, which win over all others."""
    file_parameters: list[HelmFileParameter] | None = None
    """Single values that are read from files."""
    ignore_missing_value_files: bool | None = None
    """Skip value files that do not exist."""
    skip_crds: bool | None = None
    """Leave out the chart's CRDs."""
    skip_tests: bool | None = None
    """Leave out the chart's tests (Argo CD 2.14 and later)."""
    skip_schema_validation: bool | None = None
    """Do not check the values against the chart's schema (Argo CD 2.14 and later)."""
    pass_credentials: bool | None = None
    """Send the repository's credentials to every host that it names."""
    namespace: Line | None = None
    """The namespace that templates see (Argo CD 2.13 and later). Default: the destination's."""
    kube_version: Line | None = None
    """The Kubernetes version that templates see (Argo CD 2.13 and later)."""
    api_versions: list[Line] | None = None
    """The APIs that templates see (Argo CD 2.13 and later)."""


def _replica_count(value: object) -> int | str:
    if (type(value) is int and value >= 0) or (isinstance(value, str) and re.fullmatch(_DIGITS, value)):
        return value
    raise ValueError("is not a count; write it like 3")


ReplicaCount = Annotated[
    int | str,
    PlainValidator(_replica_count),
    WithJsonSchema(
        {"anyOf": [{"type": "integer"}, {"type": "string"}], "minimum": 0, "pattern": f"^{_DIGITS}$"}
    ),
]


class KustomizeReplicas(Model):
    """The number of replicas of one workload."""

    name: Line
    """The Deployment's or StatefulSet's name."""
    count: ReplicaCount
    """Its replicas."""


class Kustomize(Model):
    """Changes on top of the folder's kustomization."""

    name_prefix: Line | None = None
    """Put before every name."""
    name_suffix: Line | None = None
    """Put after every name."""
    namespace: Line | None = None
    """Set on every object."""
    images: list[Line] | None = None
    """Image overrides, such as `app=registry.example.com/app:1.2`."""
    replicas: list[KustomizeReplicas] | None = None
    """Replica overrides."""
    common_labels: Labels | None = None
    """Added to every object."""
    common_annotations: Annotations | None = None
    """Added to every object."""
    common_annotations_envsubst: bool | None = None
    """Fill in Argo CD's build variables, such as `$ARGOCD_APP_REVISION`, in commonAnnotations."""
    label_without_selector: bool | None = None
    """Keep commonLabels out of selectors."""
    label_include_templates: bool | None = None
    """With labelWithoutSelector, still put commonLabels on Pod templates (Argo CD 3.0 and later)."""
    force_common_labels: bool | None = None
    """Let commonLabels replace the kustomization's."""
    force_common_annotations: bool | None = None
    """Let commonAnnotations replace the kustomization's."""
    components: list[Line] | None = None
    """Components to add, as relative paths."""
    ignore_missing_components: bool | None = None
    """Skip components that do not exist (Argo CD 3.0 and later)."""
    patches: list[Obj] | None = None
    """Patches, as in a kustomization."""
    version: Line | None = None
    """One of the Kustomize versions that Argo CD is set up with."""
    kube_version: Line | None = None
    """The Kubernetes version that the kustomization's charts see (Argo CD 2.13 and later)."""
    api_versions: list[Line] | None = None
    """The APIs that the kustomization's charts see (Argo CD 2.13 and later)."""


class Directory(Model):
    """Which files of a folder of plain manifests count."""

    recurse: bool | None = None
    """Also read the folders below."""
    include: Line | None = None
    """A glob for the files to read."""
    exclude: Line | None = None
    """A glob for the files to skip."""
    jsonnet: Obj | None = None
    """Jsonnet's `extVars`, `tlas` and `libs`, as in an Application."""


class Plugin(Model):
    """Renders the source with a config management plugin."""

    name: Line | None = None
    """The plugin. Without a name, Argo CD takes the first that recognises the folder."""
    env: list[NameValue] | None = None
    """Variables, which the plugin sees with the prefix ARGOCD_ENV_."""
    parameters: list[Obj] | None = None
    """Parameters, each with a `name` and one of `string`, `array` and `map`."""


class Source(Model):
    """A folder in git, a Helm chart or an OCI artifact. Argo CD tells the tool from what it finds there."""

    repo_url: RepoUrl = Field(alias="repoURL")
    """The git repository, chart repository or `oci://` registry."""
    path: Line | None = None
    """The folder in the repository. Default: its root."""
    chart: Line | None = None
    """The chart's name in a chart repository or registry, instead of path."""
    target_revision: Line | None = None
    """The branch, tag or commit (default: HEAD), or the chart's version."""
    tag_prefix: Line | None = None
    """A range in targetRevision chooses among the git tags that start like this (Argo CD 3.5 and later)."""
    values: Obj | None = None
    """Helm values. They win over valueFiles."""
    value_files: list[Line] | None = None
    """Helm value files, relative to the chart. `$name/file.yaml` is a file in the source of that name."""
    release_name: Line | None = None
    """The Helm release's name. Default: the app's."""
    helm: Helm | None = None
    """Helm's other options."""
    kustomize: Kustomize | None = None
    """Kustomize's options."""
    directory: Directory | None = None
    """Options for plain manifests."""
    plugin: Plugin | None = None
    """A config management plugin."""
    ref: SourceName | None = None
    """The name by which other sources' valueFiles know this one. Default: its key in `sources`."""
    name: Line | None = None
    """What Argo CD's web page and command call it (Argo CD 2.14 and later)."""

    @model_validator(mode="after")
    def _with_short_forms(self) -> Self:
        """Moves Helm's commonest options up, so that overrides and checks find each in one place."""
        if self.helm is None:
            return self
        moved = _set({short: getattr(self.helm, long) for long, short in _SHORT_FORMS.items()})
        for long, short in _SHORT_FORMS.items():
            if short in moved and getattr(self, short):
                raise ValueError(f"has both {to_camel(short)} and helm.{to_camel(long)}; keep one of them")
        if self.helm.values and (self.values or "values" in moved):
            raise ValueError("has values both as a map and as text in helm.values; keep one of them")
        rest = self.helm.model_copy(update=dict.fromkeys(_SHORT_FORMS))
        return self.model_copy(update={**moved, "helm": rest})

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.chart and self.path:
            raise ValueError("has both chart and path; keep path for git, or chart for a chart repository")
        if self.chart and not self.target_revision:
            raise ValueError("names a chart but no version; add targetRevision")
        if self.path and (self.path.startswith("/") or ".." in self.path.split("/")):
            raise ValueError("its path leaves the repository; write it from the root, like deploy/prod")
        if len(tools := self._tool_blocks()) > 1:
            raise ValueError(f"has options for {' and '.join(tools)}; keep those of one tool")
        return self

    @property
    def argocd_url(self) -> str:
        return chart_registry_url(self.repo_url) if self.chart else self.repo_url

    def to_argocd(self, *, ref: str | None = None) -> Obj:
        """With `ref` and no path, the source only lends its files to others."""
        ref = ref or self.ref
        place = {"chart": self.chart, "path": self.path or (None if self.chart or ref else "."), "ref": ref}
        optional = _set({**place, "name": self.name, "tagPrefix": self.tag_prefix})
        revision = self.target_revision or "HEAD"
        return {"repoURL": self.argocd_url, "targetRevision": revision, **optional, **self._tool_blocks()}

    def _tool_blocks(self) -> Obj:
        helm = {"valueFiles": self.value_files, "releaseName": self.release_name, **_helm_values(self.values)}
        kustomize = _options(self.kustomize)
        blocks = {
            "helm": _set(helm) | _options(self.helm),
            # Argo CD removes a block that only modifies options which are not there.
            "kustomize": kustomize if kustomize.keys() - _KUSTOMIZE_MODIFIERS else {},
            "directory": _options(self.directory),
        }
        return _set(blocks) | ({"plugin": _options(self.plugin)} if self.plugin else {})


class HasSources(Model):
    """The base of a spec with `source` or `sources`."""

    source: Source | None = None
    """Where the manifests come from."""
    sources: dict[SourceName, Source] | None = Field(default=None, min_length=1, max_length=MAX_SOURCES)
    """Several named sources, instead of source. They are used in name order; the last wins a duplicate."""

    @model_validator(mode="after")
    def _has_one_of_them(self) -> Self:
        if self.source and self.sources:
            raise ValueError("has both source and sources; keep one of them")
        if not (self.source or self.sources):
            raise ValueError("has no source; add source, or sources")
        lenders = {source.ref or name: source for name, source in (self.sources or {}).items()}
        for name in sorted(_lenders_named(self.sources_by_path())):
            if name not in lenders:
                remedy = did_you_mean(name, lenders, "add it to sources")
                raise ValueError(f"valueFiles names the source ${name}, which is not there; {remedy}")
            if lenders[name].chart:
                raise ValueError(f"valueFiles names the source ${name}, which is a chart; name one in git")
        return self

    def sources_by_path(self) -> dict[tuple[str, ...], Source]:
        """Every source, in the order of use, by its field path below the spec."""
        if self.source:
            return {("source",): self.source}
        return {("sources", name): source for name, source in sorted((self.sources or {}).items())}

    def argocd_sources(self) -> Obj:
        """`source` or `sources`, for an Application's spec."""
        if self.source:
            return {"source": self.source.to_argocd()}
        sources = self.sources_by_path()
        lending = _lenders_named(sources)
        return {
            "sources": [
                source.to_argocd(ref=name if name in lending and not source.ref else None)
                for (_, name), source in sources.items()
            ]
        }


def _lenders_named(sources: Mapping[tuple[str, ...], Source]) -> set[str]:
    files = (file for source in sources.values() for file in source.value_files or ())
    return {match[1] for file in files if (match := re.match(r"\$(?!ARGOCD_)([-\w]+)/", file))}


def _helm_values(values: Obj | None) -> Obj:
    # A null, which unsets a chart's default, does not survive Argo CD's merge patches. In text it does.
    text = json_for_yaml(values or {})
    return {"values": text} if "null" in text and _holds_null(values) else {"valuesObject": values}


def _holds_null(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_null, value.values()))
    return any(map(_holds_null, value)) if isinstance(value, list) else value is None


def _options(block: Model | None) -> Obj:
    return _set(block.dump()) if block else {}


def _set(fields: Obj) -> Obj:
    """Argo CD removes what is empty or false when it writes an Application, and we would put it back."""
    return {key: value for key, value in fields.items() if value}
