"""`argosy validate`"""

import click

from argosy import api
from argosy.cli.options import echo_json, file_namespace_option, output_option, paths_argument
from argosy.cli.problems import as_annotation, as_json, as_text
from argosy.cli.startup import short_lived
from argosy.core.text import counted


@click.command("validate")
@paths_argument
@file_namespace_option
@output_option("text", "json", "github")
@short_lived()
def command(paths: tuple[str, ...], namespace: str, output: str) -> None:
    """Check files, with no cluster.

    PATH is a file, a folder (all .yaml, .yml and .json files below it), or - for standard input. Each
    mistake is a line "file:line: severity: field: what is wrong; how to fix it". Errors exit 1;
    warnings alone exit 0. Other tools' kinds are passed over.
    """
    result = api.validate(paths, namespace=namespace)
    resources, errors, warnings = len(result.resources), len(result.errors), len(result.warnings)
    if output == "json":
        findings = [as_json(problem) for problem in result.problems]
        echo_json({"resources": resources, "errors": errors, "warnings": warnings, "findings": findings})
    else:
        for problem in result.problems:
            click.echo(as_annotation(problem) if output == "github" else as_text(problem))
        counts = counted(errors, "error"), counted(warnings, "warning")
        click.echo(f"Checked {counted(resources, 'resource')}: {', '.join(counts)}.", err=True)
    raise SystemExit(1 if errors else 0)
