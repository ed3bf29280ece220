"""Mistakes that people make, each with the field that must be named and a word of the explanation.

All are in `argocd`, beside an instance at v3.4.3. tests/e2e sends the same ones through `kubectl apply`.
"""

from tests.support.settings import (
    CERTIFICATE,
    SIGNING_KEY,
    basic,
    config,
    credentials,
    health_check,
    plugin,
    ref,
    repository,
)

PASSWORD = "hunter2"
WEB, SSH = "https://git.example.com/shop.git", "git@git.example.com:shop.git"
KEY = {"ssh": {"privateKeySecretRef": ref()}}
TLS = {"tls": {"certSecretRef": ref(), "keySecretRef": ref()}}
OIDC = {"name": "Company", "issuer": "https://login.example.com", "clientID": "argocd"}
GITHUB = {"type": "github", "id": "github", "name": "GitHub"}


def role(**rule):
    return config(
        rbac={"roles": {"dev": {"rules": [{"resource": "applications", "actions": ["get"], **rule}]}}}
    )


def csv(line):
    return config(rbac={"csv": line})


def customization(**fields):
    return config(resources={"customizations": [{"group": "apps", "kind": "Deployment", **fields}]})


def extra(key, value, word, block="cm"):
    field = f"spec.extra.{block}[{key}]" if "." in key else f"spec.extra.{block}.{key}"
    return config(extra={block: {key: value}}), field, word


def expecting(lua, **expect):
    return health_check(lua=lua, tests=[{"name": "ready", "expect": {"status": "Healthy", **expect}}])


_REPOSITORIES = {
    "password-in-url": (repository(f"https://me:{PASSWORD}@git.example.com/a"), "spec.url", "credentials"),
    "token-in-url": (repository(f"https://{PASSWORD}@git.example.com/a"), "spec.url", "credentials"),
    "token-in-query": (repository(f"{WEB}?token={PASSWORD}"), "spec.url", "credentials"),
    "proxy-without-scheme": (repository(WEB, proxy="proxy:3128"), "spec.proxy", "http://proxy:3128"),
    "password-in-proxy": (repository(WEB, proxy=f"http://me:{PASSWORD}@proxy"), "spec.proxy", "credentials"),
    "no-scheme": (repository("git.example.com/shop"), "spec.url", "https://"),
    "ssh-url-with-colon": (repository("ssh://git@git.example.com:shop/a.git"), "spec.url", "port"),
    "key-for-https": (repository(WEB, auth=KEY), "spec.auth.ssh", "scheme https"),
    "password-for-ssh": (repository(SSH, auth=basic()), "spec.auth.basic", "scheme ssh"),
    "two-methods": (repository(WEB, auth=basic() | KEY), "spec.auth", "only one"),
    "no-method": (repository(WEB, auth={}), "spec.auth", "no method"),
    "no-user": (
        repository(WEB, auth={"basic": {"passwordSecretRef": ref()}}),
        "spec.auth.basic.username",
        "give",
    ),
    "inline-password": (
        repository(WEB, auth={"basic": {**basic()["basic"], "password": PASSWORD}}),
        "spec.auth.basic.password",
        "not a known field",
    ),
    "certificate-alone": (repository(WEB, auth=TLS), "spec.auth.tls", "ignored for Git"),
    "bearer-for-helm": (
        repository(WEB, type="helm", auth={"bearer": {"tokenSecretRef": ref()}}),
        "spec.auth.bearer",
        "ignored",
    ),
    "registry-with-scheme": (repository(WEB, type="helm", enableOCI=True), "spec.url", "oci://host/path"),
    "registry-without-type": (repository("oci://example.com/a"), "spec.url", "type: helm"),
    "oci-without-scheme": (repository("example.com/a", type="oci"), "spec.url", "oci://"),
    "helm-index": (repository("https://example.com/index.yaml", type="helm"), "spec.url", "folder"),
    "type-in-capitals": (repository(WEB, type="Helm"), "spec.type", '"helm"'),
    "lfs-for-helm": (repository(WEB, type="helm", enableLFS=True), "spec.enableLFS", "git"),
    "open-ended-host": (credentials("https://git.example.com"), "spec.urlPrefix", "any host"),
    "wildcard-prefix": (credentials("https://git.example.com/*"), "spec.urlPrefix", "wildcard"),
}
_HEALTH = {
    "lua-syntax": (health_check(lua="if obj.status then\nreturn {}"), "spec.lua", "line 2"),
    "not-equal": (health_check(lua="if obj.kind != 1 then return {} end"), "spec.lua", "does not compile"),
    "endless-loop": (health_check(lua="while true do end"), "spec.lua", "does not end"),
    "closed-string": (health_check(lua="return {message = string.upper('a')}"), "spec.lua", "useOpenLibs"),
    "closed-method": (health_check(lua="if obj.x then obj.x:find('a') end"), "spec.lua", "useOpenLibs"),
    "lower-case-status": (health_check(lua='return {status = "healthy"}'), "spec.lua", '"Healthy"'),
    "unhealthy": (health_check(lua='return {status = "Unhealthy"}'), "spec.lua", '"Degraded"'),
    "returns-text": (health_check(lua='return "Healthy"'), "spec.lua", "table"),
    "failing-test": (expecting('return {status = "Degraded"}'), "spec.tests[0]", "is Degraded"),
    "nil-field": (expecting("return {status = obj.status.phase}"), "spec.tests[0]", "line 1"),
    "no-return": (expecting('hs = {status = "Healthy"}'), "spec.tests[0]", "no status"),
    "number-message": (expecting('return {status = "Healthy", message = 3}'), "spec.tests[0]", "not text"),
    "expects-ready": (expecting("return {}", status="Ready"), "spec.tests[0].expect.status", "Healthy"),
    "group-with-version": (health_check(group="example.com/v1"), "spec.group", "no version"),
    "version-as-group": (health_check(group="v1"), "spec.group", "core group"),
    "kind-with-group": (health_check(kind="Widget.example.com"), "spec.kind", "Deployment"),
    "kind-all": (health_check(group="", kind="all"), "spec.kind", "every kind"),
}
_ACCESS = {
    "url-without-scheme": (config(url="argocd.example.com"), "spec.url", "https://"),
    "quoted-boolean": (config(admin={"enabled": "false"}), "spec.admin.enabled", "without quotes"),
    "misspelt-field": (config(oidc={**OIDC, "clientId": "a"}), "spec.oidc.clientId", '"clientID"'),
    "account-with-dot": (config(accounts={"jo.doe": {}}), "spec.accounts[jo.doe]", "legal name"),
    "capability": (
        config(accounts={"ci": {"capabilities": ["apikey"]}}),
        "spec.accounts.ci.capabilities[0]",
        "apiKey",
    ),
    "admin-account": (
        config(accounts={"admin": {"passwordHashSecretRef": ref()}}),
        "spec.accounts.admin.passwordHashSecretRef",
        "built-in",
    ),
    "lookahead": (config(users={"passwordPattern": "(?=.*[0-9]).+"}), "spec.users.passwordPattern", "Go"),
    "open-admin": (
        config(users={"anonymous": True}, rbac={"defaultRole": "admin"}),
        "spec.users.anonymous",
        "anyone",
    ),
    "discovery-page": (
        config(oidc={**OIDC, "issuer": "https://example.com/.well-known/openid-configuration"}),
        "spec.oidc.issuer",
        "discovery",
    ),
    "no-openid": (
        config(oidc={**OIDC, "requestedScopes": ["groups"]}),
        "spec.oidc.requestedScopes",
        "openid",
    ),
    "no-connectors": (config(dex={"connectors": []}), "spec.dex.connectors", "at least 1"),
    "connector-type": (
        config(dex={"connectors": [{**GITHUB, "type": "gihub"}]}),
        "spec.dex.connectors[0].type",
        "github",
    ),
    "connector-lacks-id": (
        config(dex={"connectors": [GITHUB]}),
        "spec.dex.connectors[0].config.clientID",
        "required",
    ),
    "connector-secret": (
        config(dex={"connectors": [{**GITHUB, "config": {"clientID": "a", "clientSecret": PASSWORD}}]}),
        "spec.dex.connectors[0].config.clientSecret",
        "secretRefs",
    ),
    "unknown-role": (config(rbac={"groups": {"ops": "read-only"}}), "spec.rbac.groups.ops", '"readonly"'),
    "default-role": (config(rbac={"defaultRole": "readonyl"}), "spec.rbac.defaultRole", '"readonly"'),
    "singular-resource": (
        role(resource="application"),
        "spec.rbac.roles.dev.rules[0].resource",
        "applications",
    ),
    "action-list": (role(actions=["list"]), "spec.rbac.roles.dev.rules[0].actions[0]", "not an action"),
    "project-alone": (role(objects=["shop"]), "spec.rbac.roles.dev.rules[0].objects[0]", "shop/*"),
    "newline-in-subject": (
        config(rbac={"roles": {"dev": {"subjects": ["a\ng, a, role:admin"]}}}),
        "spec.rbac.roles.dev.subjects[0]",
        "one line",
    ),
    "csv-five-fields": (csv("p, role:a, applications, get, */*"), "spec.rbac.csv", "whole policy"),
    "csv-ldap-group": (csv("g, CN=Ops,OU=IT, role:admin"), "spec.rbac.csv", "line 1"),
    "csv-space": (csv("g, ops , role:admin"), "spec.rbac.csv", "space"),
    "csv-no-prefix": (csv("g, ops, admin"), "spec.rbac.csv", '"role:admin"'),
    "csv-comment": (csv("p, role:a, logs, get, */*, allow # ops"), "spec.rbac.csv", "comment"),
    "raw-default-role": (
        config(extra={"rbac": {"policy.default": "readonyl"}}),
        "spec.extra.rbac[policy.default]",
        '"role:readonly"',
    ),
    "csv-quote": (csv('g, "ops, role:admin'), "spec.rbac.csv", "quote"),
    "csv-resource": (csv("p, role:a, apps, get, */*, allow"), "spec.rbac.csv", "not a resource"),
}
_CUSTOMIZATION = "spec.resources.customizations[0]"
_BEHAVIOUR = {
    "bare-duration": (config(reconciliation={"timeout": "180"}), "spec.reconciliation.timeout", "90s"),
    "exclude-all": (config(resources={"exclusions": [{}]}), "spec.resources.exclusions[0]", "every object"),
    "kind-glob": (
        config(resources={"exclusions": [{"kinds": ["Cilium*"]}]}),
        "spec.resources.exclusions[0].kinds[0]",
        "never match",
    ),
    "respect-true": (config(resources={"respectRBAC": "true"}), "spec.resources.respectRBAC", "normal"),
    "dotted-pointer": (
        customization(ignoreDifferences={"jsonPointers": [".spec.replicas"]}),
        f"{_CUSTOMIZATION}.ignoreDifferences.jsonPointers[0]",
        "/spec/replicas",
    ),
    "action-syntax": (
        customization(
            actions={"discoveryLua": "return {}", "definitions": [{"name": "a", "lua": "obj.a +="}]}
        ),
        f"{_CUSTOMIZATION}.actions.definitions[0].lua",
        "does not compile",
    ),
    "wildcard-action": (
        customization(kind="*", actions={"discoveryLua": "return {}"}),
        f"{_CUSTOMIZATION}.actions",
        "exact",
    ),
    "ignored-id": (
        config(tracking={"method": "label", "installationID": "a"}),
        "spec.tracking.installationID",
        "ignored",
    ),
    "build-options": (config(kustomize={"buildOptions": "enable-helm"}), "spec.kustomize.buildOptions", "--"),
    "host-key": (config(sshKnownHosts="ssh-ed25519 AAAAC3Nza"), "spec.sshKnownHosts", "ssh-keyscan"),
    "not-pem": (config(tlsCertificates={"git": "MIIB"}), "spec.tlsCertificates.git", "PEM"),
    "private-key": (
        config(tlsCertificates={"git": CERTIFICATE.key_pem}),
        "spec.tlsCertificates.git",
        "private",
    ),
    "other-gpg-id": (config(gpgKeys={"A" * 16: SIGNING_KEY}), f"spec.gpgKeys.{'A' * 16}", "holds the key"),
    "log-level": (
        config(parameters={"server": {"logLevel": "warning"}}),
        "spec.parameters.server.logLevel",
        "warn",
    ),
    "dropped-field": (config(rbac={"enforceLogs": True}), "spec.rbac.enforceLogs", "in 3.0"),
    "set-twice": (
        config(url="https://a", extra={"cm": {"url": "https://b"}}),
        "spec.extra.cm.url",
        "spec.url",
    ),
}
_EXTRA = {
    "extra-typo": extra("ui.banercontent", "a", '"ui.bannercontent"'),
    "extra-wrong-map": extra("server.insecure", "true", "extra.params"),
    "extra-yes": extra("exec.enabled", "True", "lower case"),
    "extra-number": extra("controller.status.processors", "forty", "whole number", "params"),
    "extra-no-unit": extra("controller.repo.error.grace.period.seconds", "180", "unit", "params"),
    "extra-value": extra("controller.sharding.algorithm", "roundrobin", '"round-robin"', "params"),
    "extra-dropped": extra("repositories", "[]", "use a Repository"),
    "extra-bad-yaml": extra("resource.exclusions", "- apiGroups: [a", "YAML"),
    "extra-inner-typo": extra("resource.inclusions", "- apigroups: [apps]", '"apiGroups"'),
    "extra-secret": extra("oidc.config", f"clientSecret: {PASSWORD}", "Secret"),
    "extra-dex": extra("dex.config", "logger: {level: debug}", "connectors"),
    "extra-aspect": extra("resource.customizations.healthy.apps_Deployment", "", '"health"'),
    "extra-underscores": extra("resource.customizations.health.apps_v1_Deployment", "return {}", "second _"),
    "extra-wildcard": extra("resource.customizations.health.*.example.com_*", "return {}", "legal key"),
    "extra-lua": extra("resource.customizations.health.apps_Deployment", "return {", "does not compile"),
    "extra-policy": extra("policy.ops.csv", "g, ops", "whole policy", "rbac"),
    "extra-default-role": extra("policy.default", "readonly", "role:readonly", "rbac"),
}
_PLUGINS = {
    "one-string": (plugin(generate={"command": ["cat *.yaml"]}), "spec.generate.command", "sh, -c"),
    "pipe": (plugin(generate={"command": ["cat", "a", "|", "sort"]}), "spec.generate.command", "shell"),
    "no-generate": (plugin(generate=None), "spec.generate", "required"),
    "two-rules": (plugin(discover={"fileName": "a", "find": {"glob": "b"}}), "spec.discover", "exactly one"),
    "deep-file-name": (plugin(discover={"fileName": "**/a"}), "spec.discover.fileName", "find.glob"),
    "no-volume": (
        plugin(volumeMounts=[{"name": "a", "mountPath": "/a"}]),
        "spec.volumeMounts[0].name",
        "volumes",
    ),
    "volume-source": (
        plugin(volumes=[{"name": "a", "configmap": {}}]),
        "spec.volumes[0].configmap",
        "configMap",
    ),
}

MISTAKES = _REPOSITORIES | _HEALTH | _ACCESS | _BEHAVIOUR | _EXTRA | _PLUGINS
for _name, (_obj, _, _) in MISTAKES.items():
    _obj["metadata"]["name"] = _name
