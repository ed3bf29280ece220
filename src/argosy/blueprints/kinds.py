"""Adds Blueprints to a catalog."""

from dataclasses import replace
from functools import partial

from argosy.blueprints.defined import kinds_defined_in
from argosy.blueprints.extension import extended
from argosy.blueprints.model import Blueprint, BlueprintStatus
from argosy.blueprints.planner import plan_blueprint, tear_down
from argosy.core.apikinds import CLUSTER_ROLE, CRD
from argosy.core.kind import Catalog, Column, Kind

_EXTENSIBLE = ("XNamespace", "XArgoApp", "ArgoCDInstance")


def with_blueprints(catalog: Catalog) -> Catalog:
    hosts = {kind.api_kind.kind: kind.model for kind in catalog.kinds if kind.api_kind.kind in _EXTENSIBLE}
    blueprint = Kind(
        Blueprint,
        "blueprints",
        namespaced=False,
        planner=partial(plan_blueprint, hosts),
        makes=(CRD, CLUSTER_ROLE),
        teardown=partial(tear_down, hosts),
        status=BlueprintStatus,
        columns=(Column("Kind", ".status.target"), Column("Revision", ".status.activeRevision")),
        plan_seconds=300,  # An edit is tried on every instance, and only the platform team makes one.
        max_name_length=63,  # It is a label's value on all that it makes.
    )
    kinds = (extended(kind) if kind.api_kind.kind in hosts else kind for kind in catalog.kinds)
    return replace(catalog, kinds=(*kinds, blueprint), defined=kinds_defined_in)
