"""The options that `init` and `install --bootstrap` share, which must agree between the two."""

import re

import click

from argosy.argocd.repository_urls import address_of
from argosy.argocd.sources import checked_repo_url
from argosy.core.fields import DNS_NAME
from argosy.tenancy.repository.scaffold import Scaffold


def checked_scaffold(repo_url: str, cluster: str, revision: str, url_option: str) -> Scaffold:
    if not re.fullmatch(DNS_NAME, cluster):
        raise click.BadParameter("use lower-case letters, digits, '-' and '.'", param_hint="--cluster")
    if not re.fullmatch(r"\S+", revision):
        raise click.BadParameter("name a branch or a tag", param_hint="--revision")
    try:
        checked_repo_url(repo_url)
    except ValueError as invalid:
        raise click.UsageError(f"the repository's address {invalid} (see {url_option})") from None
    try:
        address_of(repo_url)
    except ValueError:
        raise click.BadParameter("the address has a malformed host or port", param_hint=url_option) from None
    return Scaffold(repo_url, cluster, revision)
