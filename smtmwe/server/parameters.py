"""Reading a request's body, and validating its parameters."""

import json
import re
import reprlib
from typing import Any, NamedTuple, TypeGuard
from urllib.parse import parse_qs

from starlette.exceptions import HTTPException
from starlette.requests import Request

from smtmwe.errors import UserError
from smtmwe.translation.pipeline import TermMapping

MAX_REQUEST_BYTES = 1 << 18
MAX_REQUEST_CHARACTERS = 20_000
_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")

RequestParameters = dict[str, Any]
"""The fields of a JSON object or a form, before validation."""


class TranslationQuery(NamedTuple):
    """The validated parameters of a request to `/translate`, apart from its languages."""

    texts: list[str]
    is_batch: bool
    """Whether `q` is a list, so that each field of the response is a list too."""
    terms: TermMapping
    alternative_count: int
    is_html: bool


async def read_parameters(request: Request) -> RequestParameters:
    """Return the parameters in the body of `request`: JSON, or a multipart or URL-encoded form.

    Raises:
        HTTPException: With status 413, if the body has more than MAX_REQUEST_BYTES.
        UserError: If the body is malformed.
    """
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise HTTPException(
                413,
                f"The request body has at least {len(body):,} bytes; the limit is "
                f"{MAX_REQUEST_BYTES:,}. Split it into several requests.",
            )
    try:
        return await _parse_body(request, body)
    except ValueError, TypeError, RecursionError:
        raise UserError(
            "The request body cannot be parsed. Send a JSON object or a form, in UTF-8."
        ) from None


async def _parse_body(request: Request, body: bytes) -> RequestParameters:
    async def receive_body() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    content_type = request.headers.get("content-type", "")
    if "json" in content_type:
        return {**json.loads(body)}  # Raises TypeError if the JSON value is not an object.
    if "multipart" in content_type:
        # The stream of `request` is consumed, so the form parser reads a copy of the request.
        return dict(await Request(request.scope, receive_body).form(max_files=0))
    fields = parse_qs(body.decode(), keep_blank_values=True, errors="strict")
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def parse_translation_query(parameters: RequestParameters) -> TranslationQuery:
    """Return the validated `parameters` of a request to `/translate`.

    Raises:
        HTTPException: With status 413, if the texts exceed MAX_REQUEST_CHARACTERS.
        UserError: If a parameter has an invalid type or value.
    """
    texts = _to_list(parameters.get("q"))
    if not all(map(_is_unicode_string, texts)):
        raise _create_parameter_error(parameters, "q", "a Unicode string or a list of them")
    terms = parameters.get("terms") or {}
    if not _is_term_mapping(terms):
        raise _create_parameter_error(
            parameters, "terms", "an object that maps each term to a string or a list of strings"
        )
    if parameters.get("format", "text") not in ("text", "html"):
        raise _create_parameter_error(parameters, "format", "text or html")
    alternatives = str(parameters.get("alternatives") or 0)
    if not re.fullmatch("[0-9]", alternatives):
        raise _create_parameter_error(parameters, "alternatives", "an integer from 0 to 9")
    query = TranslationQuery(
        texts=texts,
        is_batch=isinstance(parameters["q"], list),
        terms=terms,
        alternative_count=int(alternatives),
        is_html=parameters.get("format") == "html",
    )
    _validate_query_size(query)
    return query


def parse_lookup_text(parameters: RequestParameters) -> str:
    """Return the validated `q` from the `parameters` of a request to `/explain`."""
    text = parameters.get("q")
    if not _is_unicode_string(text):
        raise _create_parameter_error(parameters, "q", "a Unicode string")
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise _create_size_error(f"{len(text):,} characters")
    return text


def parse_suggestion(parameters: RequestParameters) -> tuple[str, str]:
    """Return the source `q` and the target `s` from the `parameters` of a request to `/suggest`."""
    for name, description in {"q": "the source text", "s": "the translation of `q`"}.items():
        text = parameters.get(name)
        if not (_is_unicode_string(text) and text.strip()):
            raise _create_parameter_error(parameters, name, f"{description}, as a non-blank string")
    return parameters["q"], parameters["s"]


def describe_parameter(parameters: RequestParameters, name: str) -> str:
    """Return the value of `name` in `parameters` for an error message: escaped and abbreviated."""
    return reprlib.repr(parameters[name]) if name in parameters else "missing"


def _validate_query_size(query: TranslationQuery) -> None:
    # Each text counts one extra character, so that the number of empty texts is limited too.
    character_count = sum(len(text) + 1 for text in query.texts)
    total_count = character_count * (query.alternative_count + 1)
    if total_count <= MAX_REQUEST_CHARACTERS:
        return
    size_description = f"{character_count:,} characters, including one separator for each text"
    if query.alternative_count:
        size_description += (
            f", which count as {total_count:,} with `alternatives` {query.alternative_count}"
        )
    raise _create_size_error(size_description)


def _create_size_error(size_description: str) -> HTTPException:
    return HTTPException(
        413,
        f"Parameter `q` has {size_description}; the limit is {MAX_REQUEST_CHARACTERS:,}. "
        "Split the text into several requests.",
    )


def _create_parameter_error(parameters: RequestParameters, name: str, expected: str) -> UserError:
    actual = describe_parameter(parameters, name)
    return UserError(f"Parameter `{name}` is {actual}; it must be {expected}.")


def _to_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_unicode_string(value: object) -> TypeGuard[str]:
    """Return whether `value` is a string without lone surrogates, which UTF-8 cannot encode."""
    return isinstance(value, str) and not _SURROGATE_PATTERN.search(value)


def _is_term_mapping(terms: object) -> bool:
    return isinstance(terms, dict) and all(
        _is_unicode_string(text)
        for source, targets in terms.items()
        for text in (source, *_to_list(targets))
    )
