"""`argosy diff --base --manifests`: a component on a large fleet beside Helm, and one team among many."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from bench.commands import timed
from bench.results import Result
from tests.support.fleet import component, labelled
from tests.support.review import URL, chart, clusters, counting_programs, repository_in, stream, team

SETS_OF_VALUES = 5
_RUNS = 5
_ARGOSY = [sys.executable, "-m", "argosy"]
# Differences exit 1, and so do errors, which print no tally of this kind.
_DIFF = [
    "sh",
    "-c",
    '"$@" 2>&1 | tail -1 | grep "to update.$"',
    "-",
    *_ARGOSY,
    "diff",
    "--base=HEAD",
    "--manifests",
]
_WORKLOAD = """
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-NUMBER
  labels: {{- dict "app" .Release.Name "part" "NUMBER" | toYaml | nindent 4 }}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector: {matchLabels: {part: "NUMBER"}}
  template:
    metadata: {labels: {part: "NUMBER"}}
    spec:
      containers:
        - name: main
          image: mesh:{{ .Values.tag | default 1 }}
          ports: [{name: web, containerPort: 8080}]
"""


def measure(size):
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        log = counting_programs(folder / "bin")
        env = {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(folder / "cache"),
        }
        with mock.patch.dict(os.environ, env):
            yield _fleet(folder, max(size // 2, 10), log)
            yield _one_team(folder, size, log)


def _chart(folder, workloads):
    return chart(folder, *(_WORKLOAD.replace("NUMBER", str(number)) for number in range(workloads)))


def _fleet(folder, count, log):
    def mesh(tag):
        sizes = range(SETS_OF_VALUES)
        overrides = [
            {"clusters": labelled(size=str(n)), "source": {"values": {"replicas": n + 1}}} for n in sizes
        ]
        source = {"repoURL": URL, "path": "mesh", "releaseName": "mesh", "values": {"tag": tag}}
        return stream(component(source=source, overrides=overrides))

    repository = repository_in(folder / "fleet")
    labels = {f"cluster-{number:03}": {"size": str(number % SETS_OF_VALUES)} for number in range(count)}
    repository.commit(
        {"argosy/clusters.yaml": clusters(labels), "argosy/mesh.yaml": mesh("1"), **_chart("mesh", 20)}
    )
    (repository.path / "argosy/mesh.yaml").write_text(mesh("2"))
    files = repository.path / "argosy"

    def bare():
        values = (f"--set=tag={tag},replicas={n + 1}" for tag in "12" for n in range(SETS_OF_VALUES))
        return sum(
            timed(["helm", "template", repository.path / "mesh", each], folder).elapsed for each in values
        )

    rounds = [
        (
            timed([*_DIFF, files], folder).elapsed,
            timed([*_ARGOSY, "fleet", "plan", files], folder).elapsed,
            bare(),
        )
        for _ in range(_RUNS)
    ]
    diff, plan, helm = map(min, zip(*rounds, strict=True))
    is_met = diff - plan <= 1.5 * helm and len(_runs(files, folder, log)) == 2 * SETS_OF_VALUES
    work = f"diff --manifests, {count} clusters, beyond fleet plan"
    return Result(work, diff - plan, helm, "s", f"at most 1.5x its {2 * SETS_OF_VALUES} helm runs", is_met)


def _one_team(folder, count, log):
    def file(name, **source):
        return {f"ArgoCD/app-of-apps/dev/{name}.yaml": team(name, **source)[f"argosy/{name}.yaml"]}

    repository = repository_in(folder / "tenants")
    init = [*_ARGOSY, "init", repository.path, "--cluster=dev", "--repo-url", URL]
    subprocess.run(init, capture_output=True, check=True)
    names = [f"team-{number}" for number in range(count)]
    repository.commit({path: text for name in names for path, text in (file(name) | _chart(name, 1)).items()})
    for path, text in file(names[0], values={"tag": "2"}).items():
        (repository.path / path).write_text(text)
    runs = _runs(repository.path, folder, log)
    is_met = runs == [f"helm template --name-template={names[0]}"] * 2
    return Result(
        f"diff --manifests, one team of {count}",
        len(runs),
        2,
        "runs",
        "only that team, before and after",
        is_met,
    )


def _runs(files, folder, log):
    log.write_text("")
    timed([*_DIFF, files], folder)
    return log.read_text().splitlines()
