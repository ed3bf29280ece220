from dataclasses import replace

import pytest

from argosy import __version__
from argosy.install.installation import DEFAULT_IMAGE, Installation, Present
from argosy.install.upgrade import Request
from argosy.kube.errors import KubeError

BEFORE = Installation("ops", "mirror/argosy:old", ("login",), monitoring=True, env={"A": "1", "B": "2"})


def present(version=__version__, by_helm=False, **changes):
    return Present(replace(BEFORE, **changes), version, by_helm)


@pytest.mark.parametrize(
    ("request_", "found", "expected"),
    [
        (Request(), None, Installation("argosy-system", DEFAULT_IMAGE, (), monitoring=False)),
        (Request(), present(), BEFORE),
        (Request(monitoring=False), present(), replace(BEFORE, monitoring=False)),
        (Request(env={"A": "", "C": "3"}), present(), replace(BEFORE, env={"B": "2", "C": "3"})),
        (Request(image="new"), present("0.0.9"), replace(BEFORE, image="new")),
        (Request(image="old", downgrade=True), present("99.0.0"), replace(BEFORE, image="old")),
        (Request(), present("0.0.9", image=None), replace(BEFORE, image=DEFAULT_IMAGE)),
    ],
    ids=["first", "again", "one option", "variables", "upgrade", "downgrade", "no operator yet"],
)
def test_what_is_not_given_stays(request_, found, expected):
    assert request_.applied_to(found) == expected


@pytest.mark.parametrize(
    ("request_", "found", "remedy"),
    [
        (Request(), present("0.0.9"), "--image"),
        (Request(namespace="elsewhere"), present(), "argosy uninstall"),
        (Request(image="new"), present(by_helm=True), "helm upgrade"),
    ],
)
def test_what_would_do_harm_is_refused_with_its_remedy(request_, found, remedy):
    with pytest.raises(KubeError, match=remedy):
        request_.applied_to(found)


def test_newer_crds_are_replaced_only_on_request():
    for harmless in (None, "0.0.9", __version__):
        Request().check_downgrade(harmless)
    Request(downgrade=True).check_downgrade("99.0.0")

    with pytest.raises(KubeError, match="--downgrade"):
        Request().check_downgrade("99.0.0")
