"""A tenants repository with one team's file, and the app that it points at."""

import shlex

from argosy.core.objects import ref_of
from argosy.sandbox.demo.stage import Stage, Tip, demo_file
from argosy.sandbox.git import Repository
from argosy.tenancy.model import XArgoApp, XNamespace
from argosy.tenancy.repository.scaffold import Scaffold

_GREETING = "deploy/greeting.yaml"


async def onboard_team(stage: Stage) -> list[Tip]:
    app, tenants = stage.git.repository("checkout"), stage.git.repository("tenants")
    scaffold = Scaffold(tenants.url, cluster="hub")
    team_file = f"{scaffold.teams_folder}/payments.yaml"
    if not (app.path / _GREETING).parent.exists():
        app.commit({_GREETING: demo_file("greeting.yaml")}, "Add a greeting")
    if not (tenants.path / "README.md").exists():
        files = scaffold.files() | {team_file: demo_file("team.yaml", repo_url=app.url)}
        del files[scaffold.example_team]
        tenants.commit(files, "Add the payments team")

    stage.report(f"Applying the root app, which syncs the teams' files in {tenants.url}")
    root = ref_of(await stage.hub.apply(scaffold.tenants_root()))
    team = (kind.api_kind().ref("checkout") for kind in (XNamespace, XArgoApp))
    await stage.until_ready(*(team if (tenants.path / team_file).exists() else ()), root)
    return [
        Tip(
            "Change the app in git; it arrives within a few seconds",
            [
                *_edit(app, _GREETING, "s/Hello/Good morning/", "Change the greeting"),
                "kubectl -n checkout get configmap greeting -o yaml",
            ],
        ),
        Tip(
            "Change the team's file in git",
            [
                *_edit(tenants, team_file, "s/small/medium/", "Ask for more room"),
                "kubectl get xnamespaces,xargoapps",
            ],
        ),
    ]


def _edit(repository: Repository, file: str, substitution: str, message: str) -> list[str]:
    return [
        f"sed -i '{substitution}' {shlex.quote(str(repository.path / file))}",
        f"git -C {shlex.quote(str(repository.path))} commit -am '{message}'",
    ]
