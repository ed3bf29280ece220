import pytest

from argosy.core.apikinds import SECRET
from argosy.core.world import Api
from argosy.engine.refusals import explain
from argosy.kube.errors import ApiError


@pytest.mark.parametrize(
    ("code", "message", "told"),
    [
        (
            403,
            'secrets "a" is forbidden: exceeded quota: small, requested: secrets=1',
            "exceeded quota: small",
        ),
        (
            400,
            'admission webhook "vault" denied the request: hunter2 is weak',
            'webhook "vault" denied the request',
        ),
        (
            403,
            'admission webhook "vault" denied the request: you cannot use hunter2',
            'webhook "vault" denied',
        ),
        (
            403,
            'admission webhook "x" denied the request: exceeded quota: hunter2',
            'webhook "x" denied the request',
        ),
        (
            422,
            'secrets "a" is forbidden: '
            "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: hunter2",
            "ValidatingAdmissionPolicy 'p'",
        ),
        (
            500,
            'Internal error occurred: failed calling webhook "vault": got hunter2',
            'failed calling webhook "vault"',
        ),
        (422, 'Secret "a" is invalid: data[key]: Invalid value: hunter2', "the API server answered 422"),
    ],
)
def test_the_refusal_of_a_secret_names_who_refused_and_quotes_no_value(code, message, told):
    finding = explain(
        ApiError(code, {"message": message}), "apply", SECRET.ref("a", "shop"), Api("secrets", True)
    )

    assert told in finding.problem
    assert "hunter2" not in str(finding)
