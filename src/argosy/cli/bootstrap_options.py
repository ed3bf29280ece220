"""The options of `argosy install --bootstrap`. Credentials come from files, since arguments are public."""

from collections.abc import Callable
from typing import TextIO

import click

from argosy.cli.options import F
from argosy.cli.scaffold import checked_scaffold
from argosy.install.bootstrap import Access, Bootstrap
from argosy.offline.evaluation import evaluate_objects

_MOST_CHARACTERS = 200_000


def _text_of(_context: click.Context, _option: click.Parameter, file: TextIO | None) -> str | None:
    if file is None:
        return None
    try:
        text = file.read(_MOST_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise click.BadParameter("the file is not UTF-8 text") from None
    if len(text) > _MOST_CHARACTERS:
        raise click.BadParameter(f"the file has over {_MOST_CHARACTERS} characters")
    if not text.strip():
        raise click.BadParameter("the file is empty")
    return text.strip()


def _file_option(flag: str, name: str, purpose: str) -> Callable[[F], F]:
    return click.option(flag, name, type=click.File(encoding="utf-8-sig"), callback=_text_of, help=purpose)


_OPTIONS = (
    click.option(
        "--bootstrap",
        "repo_url",
        metavar="REPO_URL",
        help="Also start the platform's Argo CD on this repository, which `argosy init` wrote.",
    ),
    click.option("--cluster", metavar="NAME", help="The name of this cluster's folders in that repository."),
    click.option(
        "--revision", help="The branch that the cluster follows, as given to init.  [default: HEAD]"
    ),
    click.option("--username", help="The user that goes with the password.  [default: git]"),
    _file_option("--password-file", "password", "Holds the repository's password or token; - is stdin."),
    _file_option("--ssh-key-file", "ssh_key", "Holds a private key for it, without a passphrase."),
    _file_option("--known-hosts-file", "known_hosts", "Holds its SSH host key, as ssh-keyscan prints it."),
    _file_option("--ca-file", "ca", "Holds the authority that signed its TLS certificate."),
)


def bootstrap_options(command: F) -> F:
    """Adds the parameters that `bootstrap_from` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def bootstrap_from(repo_url: str | None, **given: str | None) -> Bootstrap | None:
    """Checks all that can be checked before the cluster is touched."""
    if repo_url is None:
        if any(value is not None for value in given.values()):
            raise click.UsageError("--cluster, --revision and a repository's credentials need --bootstrap")
        return None
    if given["cluster"] is None:
        raise click.UsageError("--bootstrap needs --cluster, the name that was given to `argosy init`")
    scaffold = checked_scaffold(repo_url, given["cluster"], given["revision"] or "HEAD", "--bootstrap")
    bootstrap = Bootstrap(scaffold, _access(given))
    problems = [
        problem for problem in evaluate_objects(bootstrap.objects()).problems if problem.severity == "error"
    ]
    if problems:
        raise click.UsageError("\n".join(f"{problem.resource}: {problem.finding}" for problem in problems))
    return bootstrap


def _access(given: dict[str, str | None]) -> Access:
    password, ssh_key = given["password"], given["ssh_key"]
    if password and ssh_key:
        raise click.UsageError("give --password-file or --ssh-key-file, not both")
    if given["username"] and not password:
        raise click.UsageError("--username needs --password-file")
    # OpenSSH reads no key whose last line is not ended.
    key = ssh_key and f"{ssh_key}\n"
    return Access(given["username"] or "git", password, key, given["known_hosts"], given["ca"])
