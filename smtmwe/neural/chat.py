"""Prompting a chat model, either a local Hugging Face model or a server that the user names."""

import json
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import requests
import torch
from requests.adapters import HTTPAdapter, Retry

from smtmwe.errors import UserError
from smtmwe.neural.device import get_device, lock_torch, use_mixed_precision
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_language_name
from smtmwe.workflow import checkpoint

API_KEY_VARIABLE = "SMTMWE_API_KEY"
"""Specific to this program, so that a key for one service is never sent to another by accident."""
_MAX_HTTP_RETRIES = 4
_MAX_REPLY_ATTEMPTS = 4
"""The number of times that a prompt is sent while its reply is empty."""
_RETRY_STATUS_CODES = (408, 429, 500, 502, 503, 504)
_RETRY_BACKOFF_SECONDS = 0.5
"""The factor of the exponential backoff. A `Retry-After` header takes precedence."""
_REASONING_TOKENS = 4000
"""Added to the token limit of every request once a reply has been truncated."""
_EXTRA_TRANSLATION_TOKENS = 20
"""A translation's token limit is this plus the number of source characters."""
_MAX_ERROR_BODY_CHARACTERS = 500
_UNSUPPORTED_PARAMETER_PATTERN = re.compile(r"Unsupported \w+: '(max_tokens|temperature|seed)'")


class _DecimalRetryAfter(Retry):
    """A retry policy that also accepts a fractional `Retry-After`, which some servers send."""

    def parse_retry_after(self, retry_after: str) -> float:
        """Return the delay in seconds for the header value `retry_after`, rounded up."""
        if re.fullmatch(r"\s*\d*\.\d+\s*", retry_after):
            return super().parse_retry_after(str(math.ceil(float(retry_after))))
        return super().parse_retry_after(retry_after)


class ChatRequest(NamedTuple):
    """One prompt for a chat model."""

    prompt: str
    max_reply_tokens: int
    """The limit on the reply's length, in the model's tokens."""
    sampling_seed: int | None = None
    """The seed for sampling the reply. None selects deterministic decoding."""


class ChatModel(Protocol):
    """A language model that replies to prompts."""

    @property
    def batch_size(self) -> int:
        """The maximum number of requests in one call of `generate_replies`."""

    def generate_replies(self, chat_requests: Sequence[ChatRequest]) -> list[str]:
        """Return the reply to each of `chat_requests`, of which all or none must have a seed."""


def request_replies(chat_model: ChatModel, chat_requests: Sequence[ChatRequest]) -> list[str]:
    """Return the reply of `chat_model` to each of `chat_requests`, as a single line.

    Replies are saved in the current step's checkpoint, so a rerun after a failure sends only the
    remaining requests. Duplicate requests are sent once.
    """
    replies_by_key: dict[str, str] = json.loads(checkpoint.load_checkpoint() or b"{}")
    pending_requests = [
        request for request in dict.fromkeys(chat_requests) if repr(request) not in replies_by_key
    ]
    for start in range(0, len(pending_requests), chat_model.batch_size):
        batch = pending_requests[start : start + chat_model.batch_size]
        replies = chat_model.generate_replies(batch)
        replies_by_key.update(zip(map(repr, batch), replies, strict=True))
        checkpoint.save_checkpoint(json.dumps(replies_by_key).encode())
    return [" ".join(replies_by_key[repr(request)].split()) for request in chat_requests]


def _strip_reasoning(reply: str) -> str:
    """Remove a reasoning model's `<think>` block, whose opening tag may be in the prompt."""
    _, _, after_reasoning = reply.rpartition("</think>")
    answer, _, _ = after_reasoning.partition("<think>")
    return answer


def build_translation_request(
    sentence: str, language_pair: LanguagePair, term: LanguagePair[str] | None = None
) -> ChatRequest:
    """Return a request to translate `sentence` in the direction `language_pair`.

    `term` is a source expression and the translation that the model is told to use for it.
    """
    source_name, target_name = map(get_language_name, language_pair)
    instruction = "Translate"
    if term:
        instruction = f'"{term.source}" is "{term.target}" in {target_name}. Using that, translate'
    prompt = (
        f"{instruction} this {source_name} sentence to {target_name}, and write nothing else.\n\n"
        f"{source_name}: {sentence}\n{target_name}:"
    )
    return ChatRequest(prompt, max_reply_tokens=_EXTRA_TRANSLATION_TOKENS + len(sentence))


@dataclass(frozen=True)
class ChatTranslator:
    """Translates raw text by prompting a chat model."""

    chat_model: ChatModel
    language_pair: LanguagePair

    def translate_lines(self, lines: Sequence[str]) -> list[str]:
        """Return the translation of each of `lines`. A blank line is not sent, and gives ""."""
        requests_by_index = {
            index: build_translation_request(line, self.language_pair)
            for index, line in enumerate(lines)
            if line.strip()
        }
        replies = request_replies(self.chat_model, list(requests_by_index.values()))
        if replies and not any(replies):
            raise UserError("The chat model gave only empty replies. Choose another --chat-model.")
        replies_by_index = dict(zip(requests_by_index, replies, strict=True))
        return [replies_by_index.get(index, "") for index in range(len(lines))]

    def find_unencodable_words(self, words: Iterable[str]) -> list[str]:
        """Return none of `words`: a chat model is assumed to encode any text."""
        return []


@dataclass
class _RequestAdjustments:
    """The changes to the request body that a server's earlier responses have made necessary."""

    unsupported_parameters: set[str] = field(default_factory=set)
    needs_reasoning_tokens: bool = False


@dataclass(frozen=True)
class RemoteChatModel:
    """A client for a server that implements OpenAI's chat completions API."""

    base_url: str
    model_name: str
    timeout: float
    """In seconds, for each HTTP request."""
    batch_size: int = 1

    def generate_replies(self, chat_requests: Sequence[ChatRequest]) -> list[str]:
        """Return the reply to each of `chat_requests`, or "" if every attempt gives a blank one."""
        return list(map(self._request_nonempty_reply, chat_requests))

    @cached_property
    def _session(self) -> requests.Session:
        retry_policy = _DecimalRetryAfter(
            total=_MAX_HTTP_RETRIES,
            allowed_methods=None,
            status_forcelist=_RETRY_STATUS_CODES,
            backoff_factor=_RETRY_BACKOFF_SECONDS,
            raise_on_status=False,
        )
        session = requests.Session()
        session.mount(self.base_url, HTTPAdapter(max_retries=retry_policy))
        if api_key := _get_api_key():
            session.headers["Authorization"] = f"Bearer {api_key}"
        return session

    @cached_property
    def _adjustments(self) -> _RequestAdjustments:
        """Mutable state. It is not a field, so that it does not affect a step's hash."""
        return _RequestAdjustments()

    def _request_nonempty_reply(self, request: ChatRequest) -> str:
        for attempt_index in range(_MAX_REPLY_ATTEMPTS):
            reply = self._request_reply(request, attempt_index)
            if reply.strip():
                return reply
        return ""

    def _request_reply(self, request: ChatRequest, attempt_index: int) -> str:
        url = f"{self.base_url.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        try:
            reply = None
            while reply is None:
                reply = self._post_request(url, self._build_request_body(request, attempt_index))
            # JSON can contain lone surrogates, which cannot be written as UTF-8.
            return _strip_reasoning(reply).encode(errors="replace").decode()
        except (requests.RequestException, LookupError, TypeError, AttributeError) as error:
            raise UserError(
                f"{url} gave no chat completion ({type(error).__name__}: {error}). Check "
                f"--chat-address, --chat-model and {API_KEY_VARIABLE}. Replies so far are kept."
            ) from None

    def _build_request_body(self, request: ChatRequest, attempt_index: int) -> dict[str, Any]:
        """Return the JSON body for `request`. Each `attempt_index` gives a different seed."""
        unsupported = self._adjustments.unsupported_parameters
        limit_parameter = "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens"
        token_limit = request.max_reply_tokens
        if self._adjustments.needs_reasoning_tokens:
            token_limit += _REASONING_TOKENS
        body = {
            "model": self.model_name,
            "messages": [{"role": "user", "content": request.prompt}],
            limit_parameter: token_limit,
            "temperature": 0 if request.sampling_seed is None else 1,
            "seed": (request.sampling_seed or 0) * _MAX_REPLY_ATTEMPTS + attempt_index,
        }
        return {name: value for name, value in body.items() if name not in unsupported}

    def _post_request(self, url: str, body: dict[str, Any]) -> str | None:
        """Return the reply to `body`, or None if `_adjustments` changed and it must be rebuilt."""
        response = self._session.post(url, json=body, timeout=self.timeout, allow_redirects=False)
        if response.status_code != requests.codes.ok:
            match = _UNSUPPORTED_PARAMETER_PATTERN.search(response.text)
            if match and match[1] in body:
                self._adjustments.unsupported_parameters.add(match[1])
                return None
            raise requests.HTTPError(_format_http_error(response))
        choice = response.json()["choices"][0]
        finish_reason = choice.get("finish_reason")
        if finish_reason == "length" and not self._adjustments.needs_reasoning_tokens:
            self._adjustments.needs_reasoning_tokens = True
            return None
        if finish_reason in ("length", "content_filter"):
            raise requests.RequestException(
                f"the reply was cut off, with finish_reason {finish_reason}"
            )
        return str(choice["message"]["content"] or "")


def _get_api_key() -> str:
    return os.environ.get(API_KEY_VARIABLE, "").strip()


def _format_http_error(response: requests.Response) -> str:
    """Return the status and the start of the body of `response`, with the API key redacted."""
    body = response.text
    if api_key := _get_api_key():
        body = body.replace(api_key, "…")
    excerpt = " ".join(body.split())[:_MAX_ERROR_BODY_CHARACTERS]
    return f"{response.status_code} {response.reason}: {excerpt}"


@dataclass(frozen=True)
class LocalChatModel:
    """A causal or sequence-to-sequence Hugging Face model, which is loaded on first use."""

    model_name: str
    version: str
    """Only makes the hash of a step depend on the model's version."""
    batch_size: int = 32

    @cached_property
    def _tokenizer_and_network(self) -> tuple[Any, Any]:
        # Transformers is slow to import.
        from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

        from smtmwe.neural.huggingface import hub

        is_causal = not hub.load_config(self.model_name).is_encoder_decoder
        tokenizer = hub.load_tokenizer(self.model_name)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        tokenizer.padding_side = "left" if is_causal else "right"
        auto_class = AutoModelForCausalLM if is_causal else AutoModelForSeq2SeqLM
        return tokenizer, hub.load_network(auto_class, self.model_name)

    def generate_replies(self, chat_requests: Sequence[ChatRequest]) -> list[str]:
        """Return the reply to each of `chat_requests`. The first one's seed applies to all."""
        sampling_seed = chat_requests[0].sampling_seed
        with lock_torch(sampling_seed or 0), use_mixed_precision(), torch.no_grad():
            tokenizer, network = self._tokenizer_and_network
            prompts = [request.prompt for request in chat_requests]
            if tokenizer.chat_template:
                conversations = [[{"role": "user", "content": prompt}] for prompt in prompts]
                prompts = tokenizer.apply_chat_template(
                    conversations, tokenize=False, add_generation_prompt=True, enable_thinking=False
                )
            inputs = tokenizer(
                prompts,
                padding=True,
                add_special_tokens=not tokenizer.chat_template,
                return_tensors="pt",
            )
            output_ids = network.generate(  # (batch_size, output_length)
                inputs.input_ids.to(get_device()),  # (batch_size, prompt_length)
                attention_mask=inputs.attention_mask.to(get_device()),
                do_sample=sampling_seed is not None,
                max_new_tokens=max(request.max_reply_tokens for request in chat_requests),
                pad_token_id=tokenizer.pad_token_id,
            )
        # A causal model's output starts with its prompt.
        reply_start = 0 if network.config.is_encoder_decoder else inputs.input_ids.shape[1]
        replies = tokenizer.batch_decode(output_ids[:, reply_start:], skip_special_tokens=True)
        return list(map(_strip_reasoning, replies))
