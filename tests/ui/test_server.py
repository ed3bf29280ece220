import http.client
from urllib.parse import urlsplit

import pytest

from argosy.api.overview import Reading
from tests.ui.scene import Fixed, served

HUB = Fixed(Reading("hub", []))


@pytest.fixture(scope="module")
def ask():
    def ask(path, method="GET", **headers):
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request(method, path, headers={key.replace("_", "-"): headers[key] for key in headers})
        response = connection.getresponse()
        connection.close()
        return response

    with served(HUB) as url:
        yield ask


@pytest.mark.parametrize("path", ["/", "/api/hubs"])
@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8484", 200),
        ("LocalHost:9000", 200),
        ("[::1]", 200),
        ("example.com", 403),
        ("localhost.example.com", 403),
        ("127.0.0.1.example.com:8484", 403),
        ("", 403),
    ],
)
def test_it_answers_only_to_loopbacks_own_names(ask, path, host, status):
    assert ask(path, Host=host).status == status


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_it_is_read_only(ask, method):
    assert ask("/api/hubs", method).status == 405


@pytest.mark.parametrize(
    "path", ["/api/cell", "/api/cell?hub=hub&namespace=a&component=b&cluster=c", "/main.js"]
)
def test_what_is_not_there_is_not_found(ask, path):
    assert ask(path).status == 404


def test_no_other_site_may_frame_it(ask):
    assert ask("/").headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_nothing_is_sent_again_until_it_changes(ask):
    tag = ask("/api/hubs").headers["ETag"]
    assert ask("/api/hubs", If_None_Match=tag).status == 304
    HUB.show(Reading("hub", [], failure="away"))
    assert ask("/api/hubs", If_None_Match=tag).status == 200
