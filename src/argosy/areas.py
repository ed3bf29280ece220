"""Loads the kinds that `core.apikinds.OWN_KINDS` names. An area is imported only when it is needed.

Whatever needs all kinds uses `argosy.kinds.CATALOG`.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from argosy.core.apikinds import OWN_KINDS
from argosy.core.findings import Finding
from argosy.core.kind import Catalog, Fold, Kind, Record, View
from argosy.core.world import World

if TYPE_CHECKING:
    from argosy.platform.model import Platform


def catalog_for(kind_names: Collection[str]) -> Catalog:
    """All that is needed to plan resources of these kinds. A Blueprint can make any, and so needs all."""
    needs_all = "Blueprint" in kind_names
    if "ArgoCDInstance" in kind_names:
        kind_names = {*kind_names, "ArgoCDConfig"}  # That area's fold writes an instance's settings.
    areas = [area for name, area in OWN_KINDS.items() if needs_all or name in kind_names]
    modules = (import_module(f"argosy.{area}.kinds") for area in dict.fromkeys(areas))
    declared = [value for module in modules for value in vars(module).values()]
    catalog = Catalog(
        kinds=tuple(_checked_in_full(value) for value in declared if isinstance(value, Kind)),
        folds=tuple(value for value in declared if isinstance(value, Fold)),
        views=tuple(value for value in declared if isinstance(value, View)),
        records=tuple(value for value in declared if isinstance(value, Record)),
    )
    if not needs_all:
        return catalog
    from argosy.blueprints.kinds import with_blueprints

    return with_blueprints(catalog)


def _checked_in_full(kind: Kind[Any]) -> Kind[Any]:
    return replace(kind, check=partial(_check_platform, kind)) if kind.api_kind.kind == "Platform" else kind


def _check_platform(kind: Kind[Any], platform: "Platform", world: World) -> Iterator[Finding]:
    """Two of its fields hold other areas' specs. Each of those is loaded only if its field is set."""
    yield from kind.check(platform, world) if kind.check else ()
    rules = platform.spec.instances
    if rules.defaults:
        from argosy.instances.defaults import check_defaults

        yield from check_defaults(rules)
    if rules.config:
        from argosy.settings.enforcement import check_config

        yield from check_config(rules, world)
