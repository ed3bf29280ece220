import pytest

from argosy.argocd.versions import Version
from argosy.argocd.workloads import CONTROLLER, REDIS
from argosy.core.apikinds import CRD
from argosy.core.findings import Severity
from argosy.install.argocd_crds import argocd_crds
from tests.support.instance_plans import (
    container_of,
    env_of,
    find,
    installed,
    live,
    offline,
    platform,
    said,
    warned,
    without,
)
from tests.support.instances import instance


@pytest.mark.parametrize(
    ("image", "version"),
    [
        ("quay.io/argoproj/argocd:v3.4.3", "v3.4.3"),
        ("mirror:5000/argocd:2.12.10@sha256:abc", "v2.12.10"),
        ("argocd:v3.5.0-rc1", "v3.5.0-rc1"),
        ("mirror:5000/argocd:latest", "None"),
    ],
)
def test_an_image_tells_its_version(image, version):
    assert str(Version.of_image(image)) == version


def test_versions_compare_by_number():
    assert Version.parse("2.9.0") < Version.parse("v2.12.0") == Version.parse("2.12.0")


def test_each_version_gets_its_own_images_and_variables():
    old, new = (offline(instance(version=version)) for version in ("2.12.3", "v3.4.3"))
    assert container_of(old, CONTROLLER)["image"] == "quay.io/argoproj/argocd:v2.12.3"
    assert container_of(old, REDIS)["image"].endswith("redis:7.0.15-alpine")
    assert "ARGOCD_HYDRATOR_ENABLED" in env_of(new, CONTROLLER).keys() - env_of(old, CONTROLLER).keys()


@pytest.mark.parametrize(
    ("version", "complaint"),
    [
        ("2.11.9", "older than Argosy can run; set v2.12.0 or later"),
        ("2.15.0", "Argo CD has no 2.15"),
        ("3.4", "write all three numbers"),
        ("latest", "is not a version"),
    ],
)
def test_an_impossible_version_is_refused(version, complaint):
    assert complaint in said(offline(instance(version=version)))


def test_the_platform_sets_a_floor():
    assert "older than the Platform allows" in said(
        offline(instance(version="2.14.0"), platform(minVersion="3.0.0"))
    )


def test_a_newer_minor_runs_with_a_warning():
    plan = offline(instance(version="3.9.1"))
    assert "3.9 is newer than this Argosy" in warned(plan)
    assert container_of(plan, CONTROLLER)["image"].endswith(":v3.9.1")


def test_an_image_of_another_minor_draws_a_warning():
    assert "is tagged v2.13.1" in warned(offline(instance(server={"image": "argocd:v2.13.1"})))


@pytest.mark.parametrize("survivor", ["pin", "status", "image"])
def test_a_new_default_does_not_move_an_instance(survivor):
    obj = instance()
    world = without(installed(obj, platform(defaultVersion="3.1.9")), "Platform", "default")
    if survivor == "status":
        obj["status"] = live(obj, *world).status
    kept = {"pin": [find(world, "ConfigMap", "argocd-cm")], "status": []}
    world = kept.get(survivor, without(world, "ConfigMap", "argocd-cm"))
    assert live(obj, *world, platform(defaultVersion="3.4.3")).status["version"] == "v3.1.9"


def test_dropping_the_version_from_the_spec_keeps_it():
    assert live(instance(), *installed(instance(version="2.14.2"))).status["version"] == "v2.14.2"


def test_missing_crds_are_waited_for():
    assert "run `argosy install`" in said(live(instance(), apis=()), Severity.WAITING)


def closed_schema(*fields):
    schema = {}
    for field in fields:
        place = schema
        for step in field.split("."):
            place = place.setdefault("properties", {}).setdefault(step, {})
    return CRD.new("applications.argoproj.io", spec={"versions": [{"schema": {"openAPIV3Schema": schema}}]})


def test_crds_that_would_drop_a_versions_fields_are_reported():
    crd = closed_schema("spec.source.helm.namespace")
    assert not live(instance(version="2.13.4"), crd).findings
    assert "spec.source.name; ask the platform team to run `argosy install --upgrade-argocd-crds`" in warned(
        live(instance(version="2.14.0"), crd)
    )
    assert not live(instance(), *argocd_crds()).findings
