"""The API server's refusals as findings that say what to do."""

import re

from argosy.core.apikinds import SECRET
from argosy.core.findings import Finding, failure, waiting
from argosy.core.marks import AGGREGATE_TO_OPERATOR
from argosy.core.objects import ApiKind, Ref
from argosy.core.world import Api
from argosy.kube.errors import ApiError, KubeError, NotServed

# Server-side apply answers a misspelt field, or a value of the wrong type, with 500.
_AGAINST_THE_SCHEMA = "failed to create typed "
_LACKS_RIGHT = re.compile(r'is forbidden: User "[^"]*" cannot ')
# The API server's own words, up to where a webhook's or a policy's begin.
_SAFE_TO_REPEAT = re.compile(
    r'(?:secrets "[^"]*" is forbidden: |Internal error occurred: )?'
    r"((?:exceeded|status unknown for) quota: .*"
    r"|unable to create new content in namespace .*"
    r'|admission webhook "[^"]*" denied the request'
    r'|failed calling webhook "[^"]*"'
    r"|ValidatingAdmissionPolicy '[^']*' with binding '[^']*' denied request)"
)


def is_transient(failed: KubeError) -> bool:
    """Whether the same request may well succeed in a moment."""
    if not isinstance(failed, ApiError):
        return True
    return failed.code in (401, 429) or (failed.code >= 500 and _AGAINST_THE_SCHEMA not in str(failed))


def explain(failed: KubeError, verb: str, subject: Ref | ApiKind, api: Api | None) -> Finding:
    api_kind = subject.api_kind if isinstance(subject, Ref) else subject
    what = f"cannot {verb} {subject if isinstance(subject, Ref) else subject.kind}"
    if isinstance(failed, NotServed):
        return waiting("", f"{what}: {failed}", "install its CRD", "KindNotServed")
    if isinstance(failed, ApiError) and failed.code == 403 and _LACKS_RIGHT.search(str(failed)) and api:
        rule = (
            f'{{apiGroups: ["{api_kind.group}"], resources: [{api.plural}], '
            "verbs: [get, list, watch, create, patch, delete]}"
        )
        remedy = f'add {rule} to a ClusterRole labelled {AGGREGATE_TO_OPERATOR}: "true"'
        return waiting("", f"{what}: the operator lacks the right", remedy, "Forbidden")
    if is_transient(failed) or (isinstance(failed, ApiError) and failed.code == 404):
        return waiting("", f"{what}: {_told(failed, api_kind)}", "Argosy keeps trying", "RequestFailed")
    return failure(
        "", f"{what}: {_told(failed, api_kind)}", "fix the cause, and Argosy tries again", "Refused"
    )


def _told(failed: KubeError, api_kind: ApiKind) -> str:
    """The API server, and any policy webhook behind it, may quote the values of what it refuses."""
    if api_kind != SECRET or not isinstance(failed, ApiError) or failed.code == 404:
        return str(failed)
    if known := _SAFE_TO_REPEAT.match(str(failed)):
        return known[1]
    fields = ", ".join(cause["field"] for cause in failed.causes if "field" in cause)
    return f"the API server answered {failed.code} {failed.reason} {fields}".strip()
