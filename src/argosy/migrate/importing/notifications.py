"""From the keys of argocd-notifications-cm to an ArgoCDConfig.

It is one of their own, so that no other setting waits for a Secret that a service needs.
"""

from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.findings import FieldPath, field_name
from argosy.core.objects import Obj
from argosy.migrate.importing.drafts import Draft
from argosy.migrate.importing.harvest import Harvest, Setting
from argosy.settings.notifications.handwritten import faults
from argosy.settings.notifications.keys import (
    CONTEXT,
    SUBSCRIPTIONS,
    namesakes_of,
    service_key,
    service_type_of,
)
from argosy.settings.notifications.reading import fields_for
from argosy.settings.notifications.values import Value, is_read
from argosy.settings.yaml_text import read_yaml


def convert_notifications(harvest: Harvest) -> None:
    settings = harvest.settings.pop(NOTIFICATIONS_CM, {})
    draft = Draft.of("ArgoCDConfig", "notifications", NOTIFICATIONS_CM)
    for key, setting in sorted(settings.items()):
        if not is_read(key):
            harvest.lose(setting.source, "it is no service, template, trigger, context or subscription")
        elif fault := next(faults({key: setting.text}, None), None):
            harvest.lose(setting.source, f"Argo CD cannot load it: {fault.problem}; {fault.remedy}")
        elif twin := next((each for each in namesakes_of(key) if each in settings), None):
            harvest.lose(setting.source, f"it has the name of {twin}; rename one")
        else:
            _convert(harvest, draft, key, setting)
    harvest.others += [draft] if draft.entries else []


def _convert(harvest: Harvest, draft: Draft, key: str, setting: Setting) -> None:
    def hide(path: FieldPath, text: str) -> Obj:
        return harvest.hide(".".join(map(str, (key, *path))), text, f"{setting.source} {field_name(path)}")

    if not (value := read_yaml(setting.text)):
        harvest.remark(setting.source, "it is empty, and is left out")
        return
    for path, fields in fields_for(Value(key, value, ()), hide):
        entry = f"[{path[-1]}]" if key in (CONTEXT, SUBSCRIPTIONS) else ""
        draft.put(("spec", "notifications", *path), fields, setting.source + entry)
    if (kind := service_type_of(key)) and (ours := service_key(kind, key.rpartition(".")[2])) != key:
        harvest.remark(setting.source, f"it is written as {ours}, so remove the old key")
