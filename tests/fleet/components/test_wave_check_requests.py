"""What a check may say, what it sends, and what it makes of a response. tests/e2e asks a real Prometheus."""

import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import yaml

from argosy.core.findings import Severity
from argosy.fleet.components.wave_checks.expectations import Question
from tests.fleet.components import test_commands
from tests.fleet.components.monitoring import URL, reading_of
from tests.fleet.components.simulation import waves
from tests.fleet.components.test_checks import plan_of
from tests.support.fleet import component
from tests.support.web import WebServer

PRIVATE = "s3cret"


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


def http(url=URL, **fields):
    return {"http": {"url": url, **fields}}


def query(text="up", url=URL, **fields):
    return {"prometheus": {"url": url, "query": text, "max": 1, **fields}}


@pytest.mark.parametrize(
    ("check", "complaint"),
    [
        (http(expect="status = 200"), "checks[0].http.expect: is not valid CEL: Syntax error"),
        (http(expect="code == 200"), "undeclared reference to 'code'"),
        (http(expect="'ok'"), "is not a condition"),
        (http(expect="status != '500'"), "compares status, a number, with text"),
        (http(expect='"200" == status'), "compares status, a number, with text"),
        (http(expect="!(status in ['500', '503'])"), "compares status, a number, with text"),
        (http(expect="json.name == '${cluster.name}'"), "takes no placeholder"),
        (http("${cluster.server}/healthz"), "is not a URL"),
        (http(f"https://me:{PRIVATE}@host/"), "has no valid host and port"),
        (http("https://${cluster.nmae}/"), "${cluster.nmae} is not a known placeholder"),
        (http(headers=[{"name": "A", "value": "${cluster.x}"}]), "headers[0].value: ${cluster.x} is not"),
        (http(headers=[{"name": "A"}]), "needs exactly one value"),
        (query("up > ${cluster.labels.limit}"), "has a placeholder outside quotes"),
        (query('up{a="\\${cluster.name}"}'), "has a placeholder inside an escape"),
        (query('up{a="b}'), 'has a " that is never closed'),
        (query("sum(up"), "lacks a )"),
        (query("up{a='b')"), "has a ) that closes nothing"),
        (query("# up"), "is empty"),
        (query(max=None), "has no bound"),
        (query(min=2), "has a min above its max"),
        (query() | http(), "needs exactly one thing to ask"),
        (query() | {"interval": "0s"}, "is out of range"),
    ],
)
def test_mistakes(check, complaint):
    [finding] = plan_of(component(rollout=waves({"checks": [{"name": "x", **check}]}))).findings

    assert (finding.severity, complaint in str(finding)) == (Severity.ERROR, True), finding
    assert PRIVATE not in str(finding)


@pytest.mark.parametrize(
    ("check", "warned"),
    [
        (query('errors{c="${cluster}"}'), "query: ${cluster} is no placeholder"),
        (query('errors{c=~"$cluster"}'), "query: $cluster is no placeholder"),
        (query('errors{c="{{ args.name }}"}'), "query: {{ args.name }} is no placeholder"),
        (http(URL + "/{{cluster.name}}"), "url: {{cluster.name}} is no placeholder"),
        (http(headers=[{"name": "A", "value": "${Cluster.name}"}]), "value: ${Cluster.name} is no"),
        (query("rate(errors[10m])"), "query: reads the last 10m, and the wave soaks for 5m"),
        (query("max_over_time(up[1h:1m]) / rate(a[6m])"), "reads the last 6m"),
        (query(url=URL + "/api/v1/query"), "url: ends in /api/v1/query"),
        (query(url=URL + "/graph?g0.expr=up"), "url: ends in /graph"),
        (http(expect="headers['Content-Type'] != ''"), 'write "content-type"'),
        (http(headers=[{"name": "Authorization", "value": PRIVATE}]), "use valueSecretRef"),
        (query('label_replace(up{c="${cluster.name}$"}, "a", "${1}$name", "b", "x{2}")'), ""),
        (query('up{c="$${cluster.name}", d=~"[5m]"} # [1h]'), ""),
        (query("rate(errors[5m]) / rate(errors[1d])"), ""),
        (query('rate(errors{app_version="2.0"}[1h])'), ""),
        (http(expect="json.status == 'up' && !body.contains('status == \"down\"')"), ""),
    ],
)
def test_slips_that_would_let_a_check_judge_the_wrong_thing_draw_a_warning(check, warned):
    rules = waves({"soak": "5m", "checks": [{"name": "x", **check}]})
    findings = plan_of(component(rollout=rules)).findings

    assert [(f.severity, warned in str(f)) for f in findings] == [(Severity.WARNING, True)] * bool(warned)
    assert PRIVATE not in str(findings)


def test_a_slack_webhook_in_the_open_draws_a_warning():
    rules = {"notify": [{"url": f"https://hooks.slack.com/services/{PRIVATE}"}]}
    [finding] = plan_of(component(rollout=rules)).findings  # Offline, nothing is sent.

    assert ("use urlSecretRef" in str(finding), PRIVATE in str(finding)) == (True, False)


@pytest.mark.parametrize(
    ("status", "hint"), [(404, "so url may be wrong"), (401, "credentials"), (302, "redirect")]
)
def test_a_refused_query_says_where_to_look(web, status, hint):
    web.answer = lambda _: (status, "")
    assert hint in reading_of(query(url=web.url)).found.value


def test_https_to_a_plain_server_is_not_taken_for_an_outage(web):
    assert "no TLS handshake" in reading_of(http(f"https://{web.address}")).found.value


def test_checks_are_told_apart_and_limited():
    twice = waves({"checks": [{"name": "x", **http()}] * 2})
    ten = [{"name": f"c{number}", **http()} for number in range(10)]
    many = {"waves": [{"name": f"w{number}", "checks": ten} for number in range(11)]}

    assert 'checks[1].name: "x" is used twice' in str(plan_of(component(rollout=twice)).findings[0])
    assert "have 110 checks, and the limit is 100" in str(plan_of(component(rollout=many)).findings[0])


def test_the_examples_of_the_manual_are_valid_and_planned():
    manual = (test_commands.ROOT / "docs/rollouts/checks.md").read_text()
    mesh, smoke, _ = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL))
    mesh["spec"]["rollout"]["waves"][0]["checks"] += smoke["checks"]
    *clusters, _ = yaml.safe_load_all((test_commands.EXAMPLES / "mesh.yaml").read_text())

    result = test_commands.fleet("plan", "-", objects=[*clusters, mesh])

    assert (result.exit_code, result.stderr) == (0, "")
    assert "then a soak of 30m, checked by errors and smoke" in result.stdout


@pytest.mark.parametrize("name", ["a/b", "a?b=c&d#e", "a b+c%2F", "ü@:;", "${cluster.server}", "a..b"])
def test_a_name_stays_text_in_a_url(web, name):
    reading_of(http(web.url + "/é/${cluster.name}/x?c=${cluster.name}&more=1"), name)

    sent = urlsplit(web.asked[0].path)
    assert [unquote(segment) for segment in sent.path.split("/")] == ["", "é", name, "x"]
    assert parse_qs(sent.query) == {"c": [name], "more": ["1"]}


@pytest.mark.parametrize(
    ("url", "value"),
    [
        *(("http://${cluster.annotations.x}.invalid/", "%s" + rest) for rest in ("/", "?", "#", "\\")),
        ("http://${cluster.annotations.x}/", "me@%s"),
        ("http://${cluster.annotations.x}/", "%s"),
        *(("http://%s/a/${cluster.annotations.x}/b", step) for step in ("..", ".", "", "../c")),
    ],
)
def test_a_value_that_cannot_stay_text_in_a_url_is_not_sent(web, url, value):
    reading = reading_of(http(url.replace("%s", web.address)), x=value.replace("%s", web.address))

    assert (reading.found.result, web.asked) == ("Unknown", [])
    assert "use another label" in reading.found.value


def test_a_placeholder_can_be_the_host_and_a_headers_value(web):
    headers = [{"name": "X-Scope-OrgID", "value": "${cluster.name}"}]
    check = http(f"http://${{cluster.annotations.host}}:{web.server_port}", headers=headers)

    assert reading_of(check, "eu-1", host="127.0.0.1").found.result == "Pass"
    assert reading_of(check, "a\r\nX-More: b", host="127.0.0.1").found.result == "Unknown"
    assert [asked.headers["X-Scope-OrgID"] for asked in web.asked] == ["eu-1"]


@pytest.mark.parametrize(
    ("expect", "status", "body", "result"),
    [
        (None, 204, "", "Pass"),
        (None, 302, "", "Fail"),
        (None, 503, PRIVATE, "Fail"),
        ("status == 200 && json.ok", 200, '{"ok": true}', "Pass"),
        ("status == 200 && json.ok", 200, '{"ok": false}', "Fail"),
        ("status == 200 && json.ok", 503, f"<p>{PRIVATE}", "Fail"),
        ("status == 200 && json.ok", 200, f"<p>{PRIVATE}", "Unknown"),
        ("json.ok", 200, f'{{"ok": "{PRIVATE}"}}', "Unknown"),
        ("json[json.key]", 200, f'{{"key": "{PRIVATE}"}}', "Unknown"),
        ("json.all(part, part.lag < 1.5)", 200, '[{"lag": 1}, {"lag": 0.5}]', "Pass"),
        ("body.contains('up') && headers['content-length'] == '2'", 200, "up", "Pass"),
        ("body.matches('^up [0-9]+$')", 200, "up 3", "Pass"),
        ("body.matches('^up [0-9]+$')", 200, PRIVATE, "Fail"),
        pytest.param("json.ok", 200, "[" * 100_000, "Unknown", id="deep"),
        pytest.param("json.size() > 0", 200, "[" * 900 + "]" * 900, "Pass", id="nested"),
        pytest.param("body != ''", 200, "x" * 300_000, "Unknown", id="large"),
        pytest.param("status == 200", 200, "x" * 300_000, "Pass", id="large, and not read"),
    ],
)
def test_what_a_response_means_and_that_its_body_is_not_told(web, expect, status, body, result):
    web.answer = lambda _: (status, body)

    reading = reading_of(http(web.url, expect=expect))

    assert reading.found.result == result
    assert PRIVATE not in reading.failure


@pytest.mark.parametrize(
    ("value", "warning", "result"),
    [
        ("0", f"store {PRIVATE} is down", "Unknown"),
        ("2", "a store is down", "Fail"),
        ("0", "PromQL info: metric might not be a counter", "Pass"),
        (PRIVATE, "", "Unknown"),
    ],
)
def test_a_partial_or_strange_answer_to_a_query_does_not_pass(web, value, warning, result):
    data = {"resultType": "vector", "result": [{"metric": {}, "value": [1, value]}]}
    web.answer = lambda _: (200, json.dumps({"status": "success", "data": data, "warnings": [warning]}))

    reading = reading_of(query(url=f"{web.url}/thanos/?dedup=true"))

    assert (reading.found.result, web.asked[0].path) == (result, "/thanos/api/v1/query?dedup=true&query=up")
    assert PRIVATE not in reading.failure


@pytest.mark.parametrize(
    ("expect", "is_cheap"),
    [
        ("status in [200, 204] && (has(json.ok) && json.ok)", True),
        ("body.contains('matches(a+b) https://host')", True),
        ("body.matches('a')", False),
        ("body.matches // (\n ('a')", False),
        ("json.all(each, each.ok)", False),
        ("body + body == ''", False),
        (" && ".join(["json == json"] * 100), False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_a_plain_expect_runs_in_the_operators_process(expect, is_cheap):
    assert Question(expect, 200, {}, b" " * 100_000).is_cheap == is_cheap


@pytest.mark.parametrize(("count", "length", "said"), [(1, 1025, "longer than 1024"), (40, 1000, "32 KiB")])
def test_placeholders_cannot_make_a_request_large(web, count, length, said):
    reading = reading_of(http(web.url + "/${cluster.annotations.x}" * count), x="x" * length)

    assert (said in reading.found.value, web.asked) == (True, [])
