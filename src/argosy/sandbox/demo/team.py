"""One team's file, and the app that it points at."""

import shlex

from argosy.sandbox.demo.stage import Stage, Tip, demo_file


async def onboard_team(stage: Stage) -> list[Tip]:
    repository = stage.git.repository("checkout")
    greeting = repository.path / "deploy/greeting.yaml"
    if not greeting.parent.exists():
        repository.commit({"deploy/greeting.yaml": demo_file("greeting.yaml")}, "Add a greeting")
    stage.report(f"Applying the payments team's file, whose app is in {repository.url}")
    await stage.until_ready(*await stage.apply(demo_file("team.yaml", repo_url=repository.url)))
    return [
        Tip(
            "Change the app in git; it arrives within a few seconds",
            [
                f"sed -i 's/Hello/Good morning/' {shlex.quote(str(greeting))}",
                f"git -C {shlex.quote(str(repository.path))} commit -am 'Change the greeting'",
                "kubectl -n checkout get configmap greeting -o yaml",
            ],
        )
    ]
