"""The routes of the HTTP service, its access control and its error responses."""

import hmac
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from smtmwe.errors import UserError
from smtmwe.formats.messages import Message
from smtmwe.server.parameters import (
    RequestParameters,
    TranslationQuery,
    describe_parameter,
    parse_lookup_text,
    parse_suggestion,
    parse_translation_query,
    read_parameters,
)
from smtmwe.server.worker import MAX_PENDING_REQUESTS, TranslationWorker
from smtmwe.text.languages import are_languages_compatible, format_language_code, get_language_name
from smtmwe.translation.results import Origin

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
_STATIC_FILE_BY_ROUTE = {"/": "page.html", "/page.js": "page.js"}
_STATIC_FILE_HEADERS = {"Content-Security-Policy": "default-src 'self'; style-src 'unsafe-inline'"}


@dataclass(frozen=True)
class TranslationService:
    """Serves the runs of `workers` through LibreTranslate's API."""

    workers: Sequence[TranslationWorker]
    """One for each language pair."""
    api_key: str | None
    """Without a key, only same-origin requests to a loopback host are accepted."""
    is_suggest_enabled: bool
    """Whether `/suggest` may add pairs to a run's translation memory."""

    def build_app(self) -> Starlette:
        """Return the ASGI application."""
        routes = [
            *(Route(path, self._serve_static_file) for path in _STATIC_FILE_BY_ROUTE),
            Route("/health", self._handle_health),
            Route("/languages", self._handle_languages, methods=["GET", "POST"]),
            Route("/translate", self._handle_translate, methods=["POST"]),
            Route("/explain", self._handle_explain, methods=["POST"]),
            Route("/suggest", self._handle_suggest, methods=["POST"]),
        ]
        error_types = (HTTPException, UserError, Exception)
        return Starlette(
            routes=routes, exception_handlers=dict.fromkeys(error_types, _build_error_response)
        )

    async def _serve_static_file(self, request: Request) -> Response:
        self._check_host_and_origin(request)
        path = Path(__file__).with_name(_STATIC_FILE_BY_ROUTE[request.url.path])
        return FileResponse(path, headers=_STATIC_FILE_HEADERS)

    async def _handle_health(self, request: Request) -> Response:
        self._check_host_and_origin(request)
        return JSONResponse({"status": "ok"})

    async def _handle_languages(self, request: Request) -> Response:
        self._check_host_and_origin(request)
        targets_by_language: dict[str, list[str]] = {}
        for worker in self.workers:
            source, target = map(format_language_code, worker.translator.language_pair)
            targets_by_language.setdefault(source, []).append(target)
            targets_by_language.setdefault(target, [])
        languages = [
            {"code": language_code, "name": get_language_name(language_code), "targets": targets}
            for language_code, targets in targets_by_language.items()
        ]
        return JSONResponse(languages)

    async def _handle_translate(self, request: Request) -> Response:
        parameters = await self._read_authorized_parameters(request)
        query = parse_translation_query(parameters)
        if _is_weblate_connection_test(parameters, query) and not self._find_workers(parameters):
            return JSONResponse({"translatedText": parameters["q"]})
        fields = await _translate_query(self._select_worker(parameters), query)
        if query.is_batch:
            return JSONResponse(fields)
        return JSONResponse({name: values[0] for name, values in fields.items()})

    async def _handle_explain(self, request: Request) -> Response:
        parameters = await self._read_authorized_parameters(request)
        text = parse_lookup_text(parameters)
        return JSONResponse(await self._select_worker(parameters).lookup_text(text))

    async def _handle_suggest(self, request: Request) -> Response:
        parameters = await self._read_authorized_parameters(request)
        if not self.is_suggest_enabled:
            raise HTTPException(
                403, "Suggestions are disabled. Start the server with --suggestions."
            )
        source, target = parse_suggestion(parameters)
        await self._select_worker(parameters).add_suggestion(source, target)
        return JSONResponse({"success": True})

    def _find_workers(self, parameters: RequestParameters) -> list[TranslationWorker]:
        """Return the workers whose languages match `source` and `target` in `parameters`."""
        source = str(parameters.get("source") or "")
        target = str(parameters.get("target") or "")
        matching_workers = []
        for worker in self.workers:
            pair = worker.translator.language_pair
            matches_source = source == "auto" or are_languages_compatible(source, pair.source)
            if matches_source and are_languages_compatible(target, pair.target):
                matching_workers.append(worker)
        return matching_workers

    def _select_worker(self, parameters: RequestParameters) -> TranslationWorker:
        """Return the first worker for the languages in `parameters`, unless its queue is full."""
        matching_workers = self._find_workers(parameters)
        if not matching_workers:
            pair_names = ["-".join(worker.translator.language_pair) for worker in self.workers]
            raise UserError(
                f"Parameter `source` is {describe_parameter(parameters, 'source')} and `target` is "
                f"{describe_parameter(parameters, 'target')}; they must name one of these "
                f"language pairs: {', '.join(pair_names)}."
            )
        worker = matching_workers[0]
        if worker.is_full:
            raise HTTPException(
                429,
                f"Too many requests are pending; the limit is {MAX_PENDING_REQUESTS} for each "
                "language pair. Retry later.",
            )
        return worker

    def _check_host_and_origin(self, request: Request) -> None:
        """Reject `request` if it may come from another site's page and the server has no key."""
        if self.api_key:
            return
        host = request.headers.get("host", "")
        host_name = re.sub(r":\d+$", "", host).strip("[]").lower()
        if host_name not in LOOPBACK_HOSTS:
            raise HTTPException(
                403,
                f"Header `Host` is {host!r}; a server without a key accepts only "
                f"{', '.join(LOOPBACK_HOSTS)}. Start it with a key in SMTMWE_SERVE_KEY.",
            )
        origin = request.headers.get("origin")
        if origin and urlsplit(origin).netloc != host:
            raise HTTPException(
                403,
                f"Header `Origin` is {origin!r}; a server without a key accepts only pages from "
                f"{host}. Start it with a key in SMTMWE_SERVE_KEY.",
            )

    async def _read_authorized_parameters(self, request: Request) -> RequestParameters:
        """Return the parameters of `request`, after checking its host, origin and API key."""
        self._check_host_and_origin(request)
        parameters = await read_parameters(request)
        if self.api_key:
            # compare_digest accepts only ASCII strings, and the parameter can have any JSON type.
            provided_key = ascii(parameters.get("api_key"))
            if not hmac.compare_digest(provided_key, ascii(self.api_key)):
                raise HTTPException(
                    403, "Parameter `api_key` is missing or wrong; it must be the server's key."
                )
        return parameters


def _is_weblate_connection_test(parameters: RequestParameters, query: TranslationQuery) -> bool:
    """Return whether this is the request with which Weblate validates a new service."""
    return (
        query.texts == ["test"]
        and parameters.get("source") == "en"
        and parameters.get("target") == "de"
    )


async def _translate_query(
    worker: TranslationWorker, query: TranslationQuery
) -> dict[str, list[Any]]:
    """Return each field of the response to `query`, as a list with one value for each text."""
    messages = [Message(text, is_html=query.is_html) for text in query.texts]
    results = await worker.translate_messages(messages, query.terms)
    if failed_count := sum(result.origin is Origin.FAILED for result in results):
        logging.getLogger("smtmwe").warning(
            "The engine returned no translation for %d of %d texts.", failed_count, len(results)
        )
    fields: dict[str, list[Any]] = {
        "translatedText": [result.text for result in results],
        "origin": [result.origin.value for result in results],
        "match": [result.match_percentage or 0 for result in results],
        "termsUsed": [result.terms_used for result in results],
        "faults": [list(map(str, result.issues)) for result in results],
    }
    if query.alternative_count and query.texts:
        fields["alternatives"] = [
            await _find_alternatives(worker, query, message, result.text)
            for message, result in zip(messages, results, strict=True)
        ]
    return fields


async def _find_alternatives(
    worker: TranslationWorker, query: TranslationQuery, message: Message, best_translation: str
) -> list[str]:
    """Return up to `query.alternative_count` translations of `message` except the best one."""
    candidates = await worker.find_alternatives(message, query.alternative_count + 1, query.terms)
    alternatives = [candidate for candidate in candidates if candidate != best_translation]
    return alternatives[: query.alternative_count]


def _build_error_response(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, UserError):
        return JSONResponse({"error": str(error)}, 400)
    return JSONResponse({"error": "The request failed with an internal server error."}, 500)
