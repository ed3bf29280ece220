"""`argosy check-upgrade`"""

import re
from pathlib import Path
from typing import Any

import click

from argosy.api import Problem
from argosy.api.errors import Ambiguous, NotFound
from argosy.api.upgrade import Install, UpgradeReport, read_installs, report_on, report_on_files
from argosy.argocd.versions import MINORS, NEWEST, Version
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.options import echo_json, exit_on_refusal, output_option
from argosy.cli.problems import as_json, as_text
from argosy.core.text import counted, printable


def _version(context: click.Context, parameter: click.Parameter, text: Any) -> Version | None:
    if text is None:
        return None
    try:
        version = Version.parse(f"{text}.0" if re.fullmatch(r"v?\d+\.\d+", text) else text)
    except ValueError:
        raise click.BadParameter("write it like v3.4.3 or 3.4") from None
    if version.series not in MINORS and version.series < NEWEST:
        raise click.BadParameter(f"Argosy knows Argo CD {', '.join(minor.short for minor in MINORS)}")
    return version


@click.command("check-upgrade")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--to",
    "target",
    metavar="VERSION",
    callback=_version,
    help="The new version.  [default: that of --channel]",
)
@click.option(
    "--channel", metavar="NAME", help="Only the instances that follow this channel of the Platform."
)
@click.option(
    "--from",
    "present",
    metavar="VERSION",
    callback=_version,
    help="The present version.  [default: the one that runs, or that the files name]",
)
@click.option("-n", "--namespace", help="Only this namespace. In files, that of resources that name none.")
@click.option("-A", "--all-namespaces", is_flag=True, help="In all namespaces, which is the default.")
@output_option("text", "json")
@cluster_options
@exit_on_refusal(Ambiguous, NotFound)
def command(
    paths: tuple[str, ...],
    target: Version | None,
    channel: str | None,
    present: Version | None,
    namespace: str | None,
    all_namespaces: bool,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """List what another version of Argo CD would break or change.

    It reads Argosy's settings and Argo CD's own ConfigMaps: from each PATH, or with none from the cluster.
    What would break is an error, and exits 1. A changed default or behaviour is a warning. An instance
    with an error does not follow its channel to that version.
    """
    if not (target or channel):
        raise click.UsageError("Missing option '--to' or '--channel'.")
    if paths:
        report = report_on_files(paths, namespace or "default", present, target, channel)
    else:
        within = None if all_namespaces else namespace
        objects = with_cluster(kubeconfig, context, lambda client: read_installs(client, within))
        report = report_on(objects, {}, present, target, channel)
    target = report.target
    errors, warnings = len(report.errors), len(report.warnings)
    if output == "json":
        installs = list(map(_described, report.installs))
        findings = [as_json(problem) for problem in report.problems]
        echo_json(
            {
                "to": str(target),
                "installs": installs,
                "errors": errors,
                "warnings": warnings,
                "findings": findings,
            }
        )
    else:
        for problem in report.problems:
            click.echo(_line(problem))
    _summarize(report, target, f"{counted(errors, 'error')}, {counted(warnings, 'warning')}")
    raise SystemExit(1 if errors else 0)


def _described(install: Install) -> dict[str, Any]:
    return (
        {"namespace": install.namespace, "version": install.version and str(install.version)}
        | ({"cluster": install.cluster} if install.cluster else {})
        | ({"channel": install.channel, "moves": not install.broken} if install.channel else {})
    )


def _line(problem: Problem) -> str:
    return (
        as_text(problem)
        if problem.line
        else printable(f"{problem.resource}: {problem.severity}: {problem.finding}")
    )


def _summarize(report: UpgradeReport, target: Version, counts: str) -> None:
    for install in report.installs:
        if install.version is None:
            assumed = f"{MINORS[0].short} is assumed; --from names it"
            click.echo(printable(f"The version in {install.place} is not known, so {assumed}."), err=True)
        if install.broken and install.channel:
            stays = f"would not follow {install.channel} to {target}"
            click.echo(printable(f"The instance in {install.place} {stays}."), err=True)
    if not report.installs:
        remedy = "For Helm values or an ArgoCD resource, pipe `argosy import` into this command"
        click.echo(f"No settings of Argo CD were found, so nothing was checked. {remedy}.", err=True)
    if target.series > NEWEST:
        click.echo(f"This Argosy knows of no change after Argo CD {NEWEST.short}.", err=True)
    click.echo(f"Checked {counted(len(report.installs), 'install')} for {target}: {counts}.", err=True)
