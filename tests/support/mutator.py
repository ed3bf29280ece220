"""A mutating admission webhook on loopback, which the real API server calls."""

import base64
import contextlib
import json
import ssl

from aiohttp import web

from argosy.core.objects import ApiKind
from argosy.kube.tls import load_key_pair
from argosy.sandbox.ports import LOOPBACK
from tests.support.certificates import loopback_key_pair

_CONFIGURATION = ApiKind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")


@contextlib.contextmanager
def mutating(cluster, namespace, resource, mutate):
    """`mutate` gets each object of this resource and namespace that is written, and returns a JSON patch."""

    async def handle(http):
        review = await http.json()
        request = review.pop("request")
        patch = base64.b64encode(json.dumps(mutate(request["object"])).encode()).decode()
        response = {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch", "patch": patch}
        return web.json_response({**review, "response": response})

    async def start():
        app = web.Application()
        app.router.add_post("/", handle)
        await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=0.1)).setup()
        await web.TCPSite(runner, LOOPBACK, 0, ssl_context=tls).start()
        return runner

    pair, tls = loopback_key_pair(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    load_key_pair(tls, pair["tls.crt"].decode(), pair["tls.key"].decode())
    runner = cluster.run(start())
    hook = {
        "name": "mutator.example.com",
        "clientConfig": {
            "url": f"https://{LOOPBACK}:{runner.addresses[0][1]}/",
            "caBundle": base64.b64encode(pair["tls.crt"]).decode(),
        },
        "rules": [
            {
                "apiGroups": ["*"],
                "apiVersions": ["*"],
                "operations": ["CREATE", "UPDATE"],
                "resources": [resource],
            }
        ],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    cluster.apply(_CONFIGURATION.new(namespace, webhooks=[hook]))
    try:
        yield
    finally:
        cluster.delete(_CONFIGURATION, namespace)
        cluster.run(runner.cleanup())
