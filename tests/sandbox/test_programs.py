import pytest

from argosy.argocd.versions import Version
from argosy.sandbox.programs import nearest_argocd


@pytest.mark.parametrize(
    ("version", "build"),
    [("3.3.6", "3.3.6"), ("3.4.7", "3.4.3"), ("3.5.1", "3.4.3"), ("3.0.2", "3.1.9"), ("2.13.9", "2.12.3")],
)
def test_the_nearest_build_stands_in_for_a_version(version, build):
    assert nearest_argocd(Version.parse(version)) == build
