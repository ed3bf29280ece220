"""An ArgoCDConfig's spec that sets every field that Argo CD 3.4 has. Its addresses are all on loopback."""

from tests.support.settings import CERTIFICATE, HOST_KEY, SIGNING_KEY, SIGNING_KEY_ID, ref

SECRET_VALUES = {
    "oidc": "oidc-value",
    "github": "github-value",
    "hook": "hook-value",
    "hash": "$2a$10$" + "a" * 53,
}

_LOGGING = {"logLevel": "warn", "logFormat": "text"}
_LINK = {
    "title": "Logs",
    "url": "https://localhost/{{.app.metadata.name}}",
    "icon.class": "fa-book",
    "if": "true",
}
_PLATFORMS = "darwin-amd64 darwin-arm64 linux-amd64 linux-arm64 linux-ppc64le linux-s390x windows-amd64"

EVERYTHING = {
    "url": "https://localhost:8443",
    "additionalURLs": ["https://127.0.0.1:8443"],
    "admin": {"enabled": False},
    "accounts": {
        "ci": {
            "capabilities": ["apiKey", "login"],
            "enabled": True,
            "passwordHashSecretRef": ref("hash", "sso"),
        }
    },
    "users": {"anonymous": False, "sessionDuration": "1d", "passwordPattern": r"^\pL.{11,}$"},
    "oidc": {
        "name": "Company",
        "issuer": "https://localhost:5556",
        "clientID": "1234",
        "clientSecretRef": ref("oidc", "sso"),
        "requestedScopes": ["openid", "groups"],
        "requestedIDTokenClaims": {"groups": {"essential": True}},
        "userInfoCacheExpiration": "300s",
        "rootCA": CERTIFICATE.pem,
    },
    "oidcInsecureSkipVerify": False,
    "dex": {
        "connectors": [
            {
                "type": "github",
                "id": "github",
                "name": "GitHub",
                "config": {"clientID": "no", "hostName": "localhost", "orgs": [{"name": "shop"}]},
                "secretRefs": {"clientSecret": ref("github", "sso")},
            }
        ],
        "staticClients": [{"id": "other", "name": "Other", "public": True}],
        "settings": {"expiry": {"idTokens": "1h"}},
    },
    "rbac": {
        "defaultRole": "role:nobody",
        "groups": {'CN=Équipe "A",OU=IT': "deployer", "auditors": "readonly"},
        "roles": {
            "nobody": {},
            "deployer": {
                "rules": [
                    {
                        "resource": "applications",
                        "actions": ["get", "sync", "action/*"],
                        "objects": ["shop/*"],
                    },
                    {"resource": "logs", "actions": ["get"], "objects": ["shop/*"]},
                    {
                        "resource": "applications",
                        "actions": ["sync"],
                        "objects": ["shop/db"],
                        "effect": "deny",
                    },
                ],
                "subjects": ["ci"],
            },
        },
        "csv": "# On call\r\ng, oncall, role:admin\r\n",
        "scopes": ["groups", "email"],
        "matchMode": "glob",
        "separateResourceRights": True,
    },
    "resources": {
        "exclusions": [{"apiGroups": ["velero.io"], "kinds": ["Backup"]}],
        "inclusions": [{"apiGroups": ["*"], "clusters": ["https://*"]}],
        "customizations": [
            {"group": "*", "kind": "*", "ignoreDifferences": {"managedFieldsManagers": ["keda"]}},
            {"group": "*.example.com", "kind": "*", "ignoreResourceUpdates": {"jsonPointers": ["/status"]}},
            {
                "group": "example.com",
                "kind": "Widget",
                "knownTypeFields": [{"field": "spec.pod", "type": "core/v1/PodSpec"}],
                "actions": {
                    "discoveryLua": "return {reset = {}}",
                    "definitions": [{"name": "reset", "lua": "obj.spec.count = 0\nreturn obj"}],
                },
            },
        ],
        "compareOptions": {"ignoreAggregatedRoles": True, "ignoreResourceStatusField": "off"},
        "ignoreUpdatesEnabled": True,
        "respectRBAC": "strict",
        "customLabels": ["team", "example.com/tier"],
        "includeEventLabelKeys": ["team*"],
        "excludeEventLabelKeys": ["team-id"],
        "maskedAnnotations": ["example.com/token"],
    },
    "tracking": {"method": "annotation", "instanceLabelKey": "example.com/app", "installationID": "one"},
    "reconciliation": {"timeout": "1m30s", "jitter": "0s", "hardTimeout": "1h"},
    "sync": {"impersonation": False, "impersonationEnforced": True, "requireOverrideForRevision": True},
    "inClusterEnabled": True,
    "globalProjects": [{"projectName": "base", "labelSelector": {"matchLabels": {"tier": "web"}}}],
    "kustomize": {
        "enabled": True,
        "buildOptions": "--enable-helm",
        "versions": {"v4.5.7": {"path": "/tools/kustomize", "buildOptions": "--reorder none"}},
    },
    "helm": {"enabled": True, "valuesFileSchemes": ["https", "secrets"]},
    "jsonnet": {"enabled": False},
    "hydrator": {
        "commitMessageTemplate": "{{.metadata.drySha}}",
        "readmeTemplate": "{{.DrySHA}}",
        "authorName": "CD",
        "authorEmail": "cd@localhost",
    },
    "ui": {
        "banner": {
            "content": "Friday: maintenance",
            "url": "https://localhost",
            "permanent": True,
            "position": "top",
        },
        "cssURL": "./custom.css",
        "statusBadge": {"enabled": True, "url": "https://localhost/badges"},
        "help": {
            "chatURL": "https://localhost/chat",
            "chatText": "Ask",
            "downloads": dict.fromkeys(_PLATFORMS.split(), "https://localhost/argocd"),
        },
        "analytics": {"trackingID": "UA-1", "anonymizeUsers": True},
        "maxPodLogs": 20,
        "nodeLabels": ["topology.kubernetes.io/zone"],
    },
    "links": {"application": [_LINK], "project": [_LINK], "resource": [_LINK]},
    "exec": {"enabled": True, "shells": ["sh"]},
    "extensions": [{"name": "metrics", "backend": {"services": [{"url": "http://localhost:9003"}]}}],
    "sshKnownHosts": f"  localhost {HOST_KEY}\r\n",
    "tlsCertificates": {"localhost": CERTIFICATE.pem},
    "gpgKeys": {SIGNING_KEY_ID: SIGNING_KEY},
    "webhooks": {
        "githubSecretRef": ref("hook", "sso"),
        "maxPayloadSizeMB": 10,
        "refreshJitter": "1m",
        "refreshJitterThreshold": 0,
    },
    "parameters": {
        "controller": {
            **_LOGGING,
            "statusProcessors": 40,
            "operationProcessors": 20,
            "serverSideDiff": True,
            "persistResourceHealth": True,
            "repoServerTimeoutSeconds": 120,
            "syncTimeoutSeconds": 0,
        },
        "server": {
            **_LOGGING,
            "insecure": True,
            "rootPath": "/cd",
            "baseHref": "/cd",
            "enableProxyExtension": True,
            "repoServerTimeoutSeconds": 120,
        },
        "repoServer": {
            **_LOGGING,
            "parallelismLimit": 4,
            "gitRequestTimeout": "30s",
            "cacheExpiration": "1h",
            "gitSubmodules": False,
        },
        "applicationSet": {
            **_LOGGING,
            "progressiveSyncs": True,
            "scmProviders": True,
            "allowedSCMProviders": ["https://localhost/"],
        },
        "dex": _LOGGING,
        "notifications": _LOGGING,
        "otlp": {"address": "localhost:4317", "insecure": True},
    },
}
