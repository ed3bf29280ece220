"""Credentials that change: a token file that the kubelet rotates, or a plugin's answer."""

import asyncio
import json
import os
import sys
import time
from dataclasses import replace
from datetime import datetime

from argosy.core.objects import Obj
from argosy.kube.connection import Connection, CredentialPlugin
from argosy.kube.errors import ConfigError

_TOKEN_FILE_SECONDS = 60
_EXPIRY_MARGIN_SECONDS = 10


async def with_credentials(connection: Connection) -> tuple[Connection, float]:
    """The connection with its present token or certificate filled in, and until when they serve."""
    if connection.token_file:
        try:
            token = connection.token_file.read_text().strip()
        except OSError as unreadable:
            raise ConfigError(f"cannot read {connection.token_file}: {unreadable.strerror}") from None
        return replace(connection, token=token), time.time() + _TOKEN_FILE_SECONDS
    if connection.plugin is None:
        return connection, float("inf")
    answer, expiry = await _run(connection.plugin)
    return (
        replace(
            connection,
            token=answer.get("token"),
            certificate_pem=answer.get("clientCertificateData", connection.certificate_pem),
            key_pem=answer.get("clientKeyData", connection.key_pem),
        ),
        expiry - _EXPIRY_MARGIN_SECONDS,
    )


async def _run(plugin: CredentialPlugin) -> tuple[Obj, float]:
    """Its answer, and when that expires."""
    spec: Obj = {"interactive": sys.stdin.isatty()}
    if plugin.cluster_info:
        spec["cluster"] = json.loads(plugin.cluster_info)
    request = json.dumps({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec})
    env = {**os.environ, **dict(plugin.env), "KUBERNETES_EXEC_INFO": request}
    program = plugin.command[0]
    try:
        process = await asyncio.create_subprocess_exec(
            *plugin.command, env=env, stdout=asyncio.subprocess.PIPE
        )
    except OSError as missing:
        raise ConfigError(f"cannot run the credential plugin {program}: {missing.strerror}") from None
    output, _ = await process.communicate()
    if process.returncode:
        raise ConfigError(f"the credential plugin {program} exited with {process.returncode}")
    try:
        answer = dict(json.loads(output)["status"])
        expiry = answer.get("expirationTimestamp")
        return answer, datetime.fromisoformat(expiry).timestamp() if expiry else float("inf")
    except (ValueError, KeyError, TypeError):
        raise ConfigError(f"the credential plugin {program} did not print an ExecCredential") from None
