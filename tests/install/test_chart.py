"""Real Helm renders the chart."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from argosy import __version__
from argosy.argocd.pod_security import violations
from argosy.cli.main import main
from argosy.core.objects import ref_of
from argosy.install.chart import generated_files
from argosy.sandbox import programs
from tests.support.cluster import run_program

CHART = Path(__file__).parents[2] / "charts" / "argosy"


def by_name(text):
    return {str(ref_of(obj)): obj for obj in yaml.load_all(text, yaml.CSafeLoader) if obj}


def helm_template(*flags, namespace="argosy-system", **values):
    command = [programs.program("helm"), "template", "argosy", CHART, "-n", namespace, "--values=-", *flags]
    return by_name(run_program(*command, input=json.dumps(values)).stdout)


def test_the_generated_files_are_current():
    stale = [name for name, text in generated_files().items() if (CHART / name).read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def test_the_chart_has_the_packages_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == __version__


@pytest.mark.parametrize(
    ("namespace", "options", "values"),
    [
        ("argosy-system", [], {}),
        (
            "123",
            [
                "--image=mirror:5000/argosy:1.10",
                "--image-pull-secret=login",
                "--monitoring",
                "--env=NO_PROXY=a,b=c",
            ],
            {
                "image": {"repository": "mirror:5000/argosy", "tag": "1.10"},
                "imagePullSecrets": [{"name": "login"}],
                "monitoring": {"enabled": True},
                "env": [{"name": "NO_PROXY", "value": "a,b=c"}],
            },
        ),
    ],
    ids=["defaults", "options"],
)
def test_the_chart_gives_what_install_prints(namespace, options, values):
    printed = by_name(CliRunner().invoke(main, ["install", "--print", "-n", namespace, *options]).stdout)
    del printed[f"Namespace {namespace}"]

    assert helm_template("--include-crds", "--no-hooks", namespace=namespace, **values) == printed
    assert max(len(json.dumps(obj)) for obj in printed.values()) < 2**18, "`kubectl apply` could not store it"


def test_values_reach_the_operator_and_the_uninstall_hook():
    of_pod = {
        "affinity": {"nodeAffinity": {}},
        "imagePullSecrets": [{"name": "login"}],
        "nodeSelector": {"pool": "system"},
        "priorityClassName": "system-cluster-critical",
        "tolerations": [{"operator": "Exists"}],
    }
    of_container = {
        "env": [{"name": "NOTE", "value": "{{ argosy-system }}"}],
        "resources": {"requests": {"cpu": "1", "memory": "1Gi"}},
    }
    monitoring = {"enabled": True, "labels": {"release": "prometheus"}}
    others = {"replicas": 3, "podAnnotations": {"a": "b"}, "image": {"pullPolicy": "Always"}}

    objects = helm_template(**of_pod, **of_container, **others, monitoring=monitoring)

    operator, hook = objects["Deployment argosy-system/argosy"], objects["Job argosy-system/argosy-uninstall"]
    for template in (operator["spec"]["template"], hook["spec"]["template"]):
        assert template["metadata"]["annotations"] == {"a": "b"}
        assert of_pod.items() <= template["spec"].items()
        assert (of_container | {"imagePullPolicy": "Always"}).items() <= template["spec"]["containers"][
            0
        ].items()
        assert list(violations(template["spec"])) == []
    assert operator["spec"]["replicas"] == 3
    assert "labels" not in hook["spec"]["template"]["metadata"], "the webhook's Service would select it"
    assert objects["PodMonitor argosy-system/argosy"]["metadata"]["labels"]["release"] == "prometheus"
    crds = [obj["metadata"] for obj in objects.values() if obj["kind"] == "CustomResourceDefinition"]
    assert {crd["annotations"]["helm.sh/resource-policy"] for crd in crds} == {"keep"}


@pytest.mark.parametrize(("values", "field"), [({"replica": 3}, "replica"), ({"image": {"tag": 1.1}}, "tag")])
def test_a_wrong_value_is_refused(values, field):
    with pytest.raises(AssertionError, match=f"(?s)specifications of the schema.*{field}"):
        helm_template(**values)
