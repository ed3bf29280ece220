"""Values of argocd-notifications-cm. Quick tests ask Argosy about each, and an e2e test asks Argo CD."""

from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from argosy.core.apikinds import CONFIG_MAP
from argosy.files.writer import to_yaml
from argosy.settings.notifications.go_templates import FUNCTIONS

CM, SECRET = "argocd-notifications-cm", "argocd-notifications-secret"


def handwritten(data, namespace="argocd"):
    return CONFIG_MAP.new(CM, namespace, data=data)


def message(text):
    return "template.t", to_yaml({"message": text})


def when(text):
    return "trigger.t", to_yaml([{"when": text, "send": ["known"]}])


def selector(text):
    return "subscriptions", to_yaml([{"recipients": ["hook"], "triggers": ["known"], "selector": text}])


@cache
def private_key():
    key = rsa.generate_private_key(65537, 1024)
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


KNOWN = {
    "service.webhook.hook": "url: http://127.0.0.1:1",
    "template.known": "message: hello",
    "trigger.known": "[{when: 'true', send: [known]}]",
}

FATAL = [
    (("trigger.t", "when: 'true'\nsend: [known]"), "is not a list"),
    (("trigger.t", "- when: 'true'\n  send: known"), "send: is not a list"),
    (("template.t", "message: [a"), "is not valid YAML"),
    (("template.t", "message: {{.app.metadata.name}}"), "where a key must be"),
    (("template.t", "slack: {attachments: [{title: a}]}"), "attachments: is not text"),
    (("template.t", "github: {status: {label: '{{.app'}}"), "has a {{ that is not closed"),
    (("service.slak", "token: $token"), 'did you mean "slack"?'),
    (("service.webhook.a.b", "url: http://127.0.0.1:1"), "has a dot in the name"),
    (("service.webhook.a", "retryWaitMin: 1s"), "a wait is in nanoseconds"),
    (("service.email", "port: '25'"), "port: is not a whole number"),
    (("service.github", "appID: 1\ninstallationID: 2"), "has no privateKey"),
    (("context", "- a"), "is not a map"),
    (("defaultTriggers", "known"), "is not a list"),
    (message("{{if .app}}a"), "has a block `if` without an end"),
    (message("a\n{{end}}"), "at its line 2, has an `end` that closes nothing"),
    (message("{{if .a}}{{else}}{{else}}{{end}}"), "has an `else` that belongs to no block"),
    (message("{{.app.metadata.name}"), "has a {{ that is not closed"),
    (message("{{print (len .app}}"), "has unbalanced parentheses"),
    (message('{{print "a}}'), "has quoted text that is not closed"),
    (message("{{toJson\xa0.app}}"), "has an unusual space"),
    (message("{{/* a }}"), "has a comment that is not closed"),
    (message("{{.app | toJSON}}"), 'did you mean "toJson"?'),
    (message("{{app.metadata.name}}"), 'calls "app", which is no function'),
    (message("{{if .a}}{{$b := 1}}{{end}}{{$b}}"), "uses the variable $b"),
    (message("{{.app.metadata.labels.part-of}}"), "read such a key with index"),
    (when("app.status.phase in ['Failed'"), "has a [ that is not closed"),
    (when("(app.a == 1))"), "has a ) that closes nothing"),
    (when("app.a == 'Failed"), "has quoted text that is not closed"),
    (when("app.a = 'Failed'"), "compare with =="),
    (when("app.a == 1 and"), "lacks a value after and"),
    (when("app.a == 1 AND app.b == 2"), "has two values in a row"),
    (when("{{ .app.ready }}"), "is a template, not an expression"),
    (selector("team: shop"), "is not a label selector"),
    (selector("team=shop,\xa0a=b"), "is not a label selector"),
    (selector("team in (a,b"), "is not a label selector"),
]
"""Argo CD loads nothing beside one of these. Each is a key with its text, and what Argosy says."""

IDLE = [
    (("trigger.t", "[{when: 'true', send: [knwon]}]"), 'there is no template "knwon"; did you mean "known"?'),
    (("subscriptions", "[{recipients: ['slack:a'], triggers: [known]}]"), 'there is no service "slack"'),
    (("defaultTriggers", "[on-sync-failed]"), "set builtIn: true"),
    (("template.u", "webhook: {hock: {body: a}}"), 'did you mean "hook"?'),
    (("template.v", "slack: {attachment: a}"), 'did you mean "attachments"?'),
    (
        ("trigger.u", "[{when: app.phase == Failed, send: [known]}]"),
        'uses "Failed", which stands for nothing',
    ),
]
"""Argo CD loads these, and they do not do what they seem to."""

SOUND = [
    message('{"a": {"b": {{toJson .app}}}}'),
    message('{{- /* }} {{ */ -}} {{`}}`}} {{\'}\'}} {{"\\"}}"}} {{ -3 }} {{- 1.5e3 -}}'),
    message("{{range $i, $c := .app.status.conditions}}{{if $i}},{{else if $c.type}}{{break}}{{end}}{{end}}"),
    message('{{define "a"}}{{$.b}}{{end}}{{template "a" .}}{{(call .repo.GetCommitMetadata\n "a").Author}}'),
    message("{{$a := 1}}{{with .app}}{{$a = 2}}{{else}}{{$a}}{{end}}{{.app.größe|upper}}"),
    message("".join(f"{{{{{name}}}}}" for name in sorted(FUNCTIONS))),
    when("app.status?.operationState?.phase not in ['Error', \"Failed\",] and not (app.a ?? false)"),
    when("any(app.status.conditions, {.type contains 'Error' || #.message matches '^a\\\\d[(]'})"),
    when("time.Now().Sub(time.Parse(app.status.reconciledAt)).Minutes() >= -1.5 ? 1 in 1..3 : !true"),
    when("let name = app.metadata.labels['a/b']; name[1:] != '' && {a: 1}.a == 1 // a (comment"),
    when("app.metadata.name\n  startsWith 'shop' and context.region != nil"),
    ("trigger.t", "[{When: true, send: [known]}]"),
    ("template.t", "message: 5"),
    ("template.t", ""),
    selector("team=shop, example.com/stage notin (a, b),!old,tier,size>2,a!=,b==c"),
]
