"""What a tag builds, as far as that needs no GitHub."""

import tarfile
import zipfile
from pathlib import Path

import yaml

from argosy import __version__
from argosy.sandbox.programs import install
from tests.support.cluster import run_program

ROOT = Path(__file__).parents[2]


def test_actionlint_accepts_the_workflows():
    tools = install("actionlint==1.7.12")
    workflows = list((ROOT / ".github" / "workflows").iterdir())

    assert len(workflows) == 2
    assert run_program(tools / "actionlint", *workflows).stdout == ""


def test_a_tag_gives_a_wheel_and_a_chart_of_its_version(tmp_path):
    run_program(ROOT / ".ci" / "dist", f"v{__version__}", tmp_path)

    with zipfile.ZipFile(tmp_path / f"argosy-{__version__}-py3-none-any.whl") as wheel:
        assert "argosy/ui/static/page.html" in wheel.namelist()
    with tarfile.open(tmp_path / f"argosy-{__version__}.tgz") as chart:
        assert yaml.safe_load(chart.extractfile("argosy/Chart.yaml"))["appVersion"] == __version__


def test_a_tag_that_is_not_the_version_builds_nothing(tmp_path):
    refused = run_program(ROOT / ".ci" / "dist", "v99.0.0", tmp_path, check=False)

    assert refused.returncode == 1 and f"says {__version__}" in refused.stderr
    assert not list(tmp_path.iterdir())
