"""Remote and local chat models, and translation by prompting."""

import pytest

from smtmwe import UserError
from smtmwe.neural.chat import (
    ChatRequest,
    ChatTranslator,
    LocalChatModel,
    RemoteChatModel,
    request_replies,
)
from smtmwe.text.language_pair import LanguagePair
from tests.neural.mock_chat_server import run_mock_chat_server

HELLO_REQUEST = ChatRequest("hello", max_reply_tokens=9)


@pytest.fixture
def server(monkeypatch):
    with run_mock_chat_server(monkeypatch) as server:
        yield server


def create_client(server, timeout=5):
    return RemoteChatModel(server.base_url, model_name="m", timeout=timeout)


def build_completion(content, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


@pytest.mark.parametrize("failure", ["timeout", 429, 503, "empty"])
def test_transient_failure_is_retried(server, failure):
    server.failures = [failure, failure]
    assert request_replies(create_client(server, timeout=1), [HELLO_REQUEST]) == ["rojo"]
    assert [request.path for request in server.requests] == ["/v1/chat/completions"] * 3


@pytest.mark.parametrize("failures", [[429] * 9, [401], ["invalid-json"], [302]])
def test_permanent_failure_raises_error_with_url(server, failures):
    server.failures = failures
    with pytest.raises(UserError, match=server.base_url):
        request_replies(create_client(server), [HELLO_REQUEST])


def test_client_adapts_parameters_to_reasoning_model_and_strips_reasoning(server):
    def build_response(body):
        for name in {"max_tokens", "temperature"} & body.keys():
            return 400, {"error": {"message": f"Unsupported parameter: '{name}' is not supported."}}
        if body["max_completion_tokens"] < 1000:
            return build_completion("<think>Let me", finish_reason="length")
        return build_completion("<think>Let me see.</think> rojo")

    server.build_response = build_response
    chat_requests = [ChatRequest(prompt, max_reply_tokens=9) for prompt in "ab"]
    assert request_replies(create_client(server), chat_requests) == ["rojo"] * 2
    adjustment_count = 3  # Two unsupported parameters, and the token limit.
    assert len(server.requests) == adjustment_count + len(chat_requests)


@pytest.mark.parametrize(
    ("response", "expected_message"),
    [
        (build_completion("roj", finish_reason="length"), "cut off"),
        (build_completion(""), "only empty replies"),
        ((404, {"error": {"message": "Pull the model first"}}), "Pull the model first"),
    ],
)
def test_unusable_response_raises_error_with_reason(server, response, expected_message):
    server.build_response = lambda body: response
    translator = ChatTranslator(create_client(server), LanguagePair("en", "es"))
    with pytest.raises(UserError, match=expected_message):
        translator.translate_lines(["red"])


def test_fractional_retry_after_header_is_accepted(server):
    server.failures = [429]
    server.retry_after = "0.5"
    translator = ChatTranslator(create_client(server), LanguagePair("sr@latin", "pt_BR"))
    assert translator.translate_lines(["red"]) == ["rojo"]


def test_prompt_names_script_and_region(server):
    translator = ChatTranslator(create_client(server), LanguagePair("sr@latin", "pt_BR"))
    translator.translate_lines(["red"])
    prompt = server.requests[0].body["messages"][0]["content"]
    assert "Serbian (Latin)" in prompt
    assert "Portuguese (Brazil)" in prompt


def test_only_smtmwe_api_key_is_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    for api_key in ("", "smtmwe-key"):
        monkeypatch.setenv("SMTMWE_API_KEY", api_key)
        request_replies(create_client(server), [HELLO_REQUEST])
    assert [request.authorization for request in server.requests] == [None, "Bearer smtmwe-key"]


@pytest.mark.parametrize("model_fixture", ["tiny_gpt_directory", "tiny_t5_directory"])
def test_local_model_sampling_is_determined_by_seed(model_fixture, request):
    model = LocalChatModel(request.getfixturevalue(model_fixture), version="")

    def sample_replies(first_seed):
        chat_requests = [
            ChatRequest("red cat", max_reply_tokens=8, sampling_seed=first_seed + index)
            for index in range(6)
        ]
        return request_replies(model, chat_requests)

    expected = sample_replies(0)
    assert sample_replies(0) == expected
    assert sample_replies(9) != expected
