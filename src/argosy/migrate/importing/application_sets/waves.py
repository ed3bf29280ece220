"""RollingSync's steps as waves. A step selects by Applications' labels, and a wave by clusters'."""

from typing import Any

from argosy.core.objects import Obj
from argosy.core.selectors import Requirement
from argosy.migrate.importing.application_sets.choices import Choice, requirement_of, union
from argosy.migrate.importing.application_sets.generators import Generated
from argosy.migrate.importing.application_sets.substitution import FACT, Untranslatable, fact
from argosy.migrate.importing.fields import Fields

_NONE = Choice.named()


def waves_of(steps: list[Fields], labels: Obj, generated: Generated) -> list[Obj]:
    """`labels` are the template's. What RollingSync leaves to be synced by hand waits for approval."""
    waves = []
    for number, step in enumerate(steps, 1):
        clusters = Choice()
        for asked in map(requirement_of, step.items("matchExpressions")):
            if asked.operator not in ("In", "NotIn"):
                raise Untranslatable(f"step {number} has an operator that is neither In nor NotIn")
            clusters &= _clusters_that_meet(asked, labels, generated)
        limit = _limit(step.take("maxUpdate", int, str))
        waves.append({"name": f"step-{number}", "clusters": clusters.dump(), **limit})
    if all(wave["clusters"] for wave in waves):
        waves.append({"name": "unmatched", "approval": "Manual"})
    return waves


def _limit(max_update: Any) -> Obj:
    if max_update in (0, "0%"):
        return {"approval": "Manual"}
    return {} if max_update in (None, "100%") else {"maxParallel": max_update}


def _clusters_that_meet(asked: Requirement, labels: Obj, generated: Generated) -> Choice:
    if asked.key not in labels:
        return Choice() if asked.matches({}) else _NONE
    substitution, written = generated.substitution, labels[asked.key]
    texts = [substitution.fill(written, each.parameters) for each in generated.alternatives]
    if all(
        substitution.fill(written, {**each.parameters, **layer.parameters}) == text
        for each, text in zip(generated.alternatives, texts, strict=True)
        for layer in generated.merged
    ):
        texts = [
            text.replace(fact("name"), min(each.clusters.names)) if each.clusters.names else text
            for each, text in zip(generated.alternatives, texts, strict=True)
        ]
        if not any(map(FACT.search, texts)):
            met = zip(generated.alternatives, texts, strict=True)
            chosen = [each.clusters for each, text in met if asked.matches({asked.key: text})]
            return Choice() if len(chosen) == len(texts) else union(chosen) if chosen else _NONE
        match = FACT.fullmatch(texts[0]) if len(set(texts)) == 1 else None
        if match and match[1].startswith("labels."):
            return Choice(None, frozenset([asked._replace(key=match[1].removeprefix("labels."))]))
        if match and match[1] == "name" and asked.operator == "In":
            return Choice.named(*asked.values)
    raise Untranslatable(
        f"no selector gives the clusters by their Applications' label {asked.key}; copy it from a cluster's"
    )
