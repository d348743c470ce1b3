"""The HTTP service, through a real server on a loopback port."""

import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests
import uvicorn
from libretranslatepy import LibreTranslateAPI

import smtmwe
from smtmwe.server import worker
from smtmwe.server.app import TranslationService

LANGUAGE_PARAMETERS = {"source": "en", "target": "es"}
TIMEOUT_SECONDS = 60


@contextmanager
def start_server(run_directory, api_key=None, is_suggest_enabled=False):
    """Serve `run_directory` on a free port, and yield the server's URL."""
    workers = [worker.TranslationWorker(run_directory, glossary_path=None)]
    app = TranslationService(workers, api_key, is_suggest_enabled).build_app()
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def server_url(demo_run):
    with start_server(demo_run.folder) as url:
        yield url


def post_json(url, path="translate", headers=None, **parameters):
    body = LANGUAGE_PARAMETERS | parameters
    return requests.post(url + path, json=body, headers=headers, timeout=TIMEOUT_SECONDS)


def test_libretranslate_client_translates_and_lists_languages(server_url):
    client = LibreTranslateAPI(server_url)
    assert client.translate("Folder", "en", "es") == "Carpeta"
    assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["es"]}


def test_batch_keeps_terms_and_weblate_placeholders_in_all_alternatives(server_url):
    texts = ["Delete [X7X] folder", "Title"]
    actual = post_json(server_url, q=texts, terms={"folder": "cajón"}, alternatives=2).json()
    first_translation, second_translation = actual["translatedText"]
    assert "[X7X]" in first_translation
    assert second_translation == "Título"
    assert actual["termsUsed"] == [["cajón"], []]
    alternatives = actual["alternatives"][0]
    assert len({*alternatives, first_translation}) == 3
    assert all("[X7X]" in text and "caj" in text.lower() for text in alternatives)


def test_html_is_unwrapped_and_escaped_and_plain_text_is_not(server_url):
    parameters = {"q": "Delete\n  folder", "terms": {"folder": "I+D & más"}, "alternatives": 1}
    html_response = post_json(server_url, format="html", **parameters).json()
    for text in (html_response["translatedText"], *html_response["alternatives"]):
        assert "&amp;" in text
        assert "\n" not in text
    plain_text = post_json(server_url, **parameters).json()["translatedText"]
    assert "\n" in plain_text
    assert "&amp;" not in plain_text


def test_multipart_form_is_accepted(server_url):
    parameters = LANGUAGE_PARAMETERS | {"q": "Title"}
    form = {name: (None, value) for name, value in parameters.items()}
    response = requests.post(server_url + "translate", files=form, timeout=TIMEOUT_SECONDS)
    assert response.json()["origin"] == "memory"


def test_weblate_connection_test_succeeds_without_its_language_pair(server_url):
    assert post_json(server_url, q="test", target="de").json() == {"translatedText": "test"}


@pytest.mark.parametrize(
    ("expected_status", "arguments", "expected_message"),
    [
        (400, {"q": "Title", "target": "de"}, "`target` is 'de'; they must name one of these"),
        (400, {"q": 1}, "`q` is 1;"),
        (400, {"q": "\ud800"}, r"`q` is '\ud800';"),
        (400, {"q": "a", "terms": {"a": 1}}, "`terms` is {'a': 1};"),
        (400, {"q": "a", "format": "pdf"}, "`format` is 'pdf'; it must be text or html."),
        (400, {"q": "a", "alternatives": 99}, "is 99; it must be an integer from 0 to 9."),
        (400, {"q": ["a"], "path": "explain"}, "`q` is ['a'];"),
        (400, {}, "`q` is missing;"),
        (413, {"q": "a" * 30_000}, "`q` has 30,001 characters, including one separator"),
        (413, {"q": "a" * 9_999, "alternatives": 2}, "count as 30,000 with `alternatives` 2;"),
        (413, {"q": "a" * 30_000, "path": "explain"}, "30,000 characters; the limit is 20,000."),
        (413, {"q": "a", "padding": "a" * 270_000}, "bytes; the limit is 262,144."),
        (403, {"q": "a", "headers": {"Host": "example.org"}}, "`Host` is 'example.org';"),
        (403, {"q": "a", "headers": {"Origin": "https://example.org"}}, "`Origin` is 'https:"),
        (403, {"q": "a", "s": "b", "path": "suggest"}, "--suggestions"),
    ],
)
def test_invalid_request_returns_status_and_error_message(
    server_url, expected_status, arguments, expected_message
):
    response = post_json(server_url, **arguments)
    assert response.status_code == expected_status
    assert list(response.json()) == ["error"]
    assert expected_message in response.json()["error"]
    assert "access-control-allow-origin" not in response.headers


def test_full_queue_returns_status_429(server_url, monkeypatch):
    monkeypatch.setattr(worker, "MAX_PENDING_REQUESTS", 0)
    assert post_json(server_url, q="Title").status_code == 429


def test_concurrent_requests_get_independent_results_and_errors(server_url, demo_run, monkeypatch):
    monkeypatch.setattr("smtmwe.translation.stages.tokenization.MAX_SENTENCE_TOKENS", 50)
    lines = [f"Delete {count} selected folders from the site" for count in range(2, 40)]
    overlong_line = "word " * 60
    with ThreadPoolExecutor(8) as executor:
        *responses, error_response = executor.map(
            lambda line: post_json(server_url, q=line), [*lines, overlong_line]
        )
    actual = [response.json()["translatedText"] for response in responses]
    expected = smtmwe.load_translator(demo_run.folder)(lines)
    assert actual == expected
    assert error_response.status_code == 400


def test_api_key_is_required_and_suggestion_changes_the_translation(demo_run, tmp_path):
    run_directory = shutil.copytree(demo_run.folder, tmp_path / "run")
    with start_server(run_directory, api_key="secret", is_suggest_enabled=True) as url:
        assert post_json(url, q="Folder").status_code == 403
        response = post_json(url, "suggest", q="Folder", s="Cajón", api_key="secret")
        assert response.json() == {"success": True}
        assert post_json(url, q="Folder", api_key="secret").json()["translatedText"] == "Cajón"


def test_non_loopback_host_requires_api_key(invoke_cli, demo_run, monkeypatch):
    monkeypatch.delenv("SMTMWE_SERVE_KEY", raising=False)
    assert "Set a key" in invoke_cli("serve", demo_run.folder, "--host", "0.0.0.0", status=2)


def test_page_shows_translation_mwes_and_nearest_matches(server_url, create_page):
    page = create_page()
    page.goto(server_url)
    page.wait_for_selector("#language-pair option", state="attached")
    page.fill("#source-text", "<b>Folder</b>")
    page.click("button")
    page.wait_for_selector("#notes li")
    assert page.inner_text("#translation") == "<b>Carpeta</b>"
    page.fill("#source-text", "Select the content type to add today")
    page.click("button")
    page.wait_for_selector("#mwes li")
    assert "content type → tipo de contenido" in page.inner_text("#mwes")
    assert "%: " in page.inner_text("#nearest-matches")
