"""The worker of one run, which translates all queued requests as one batch."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from smtmwe.formats.messages import MemoryEntry, Message
from smtmwe.runs.additions import add_memory_entries, get_additions_mtime, open_memory
from smtmwe.runs.directory import RunDirectory
from smtmwe.runs.loading import load_translator
from smtmwe.server.lookup import TextLookup
from smtmwe.storage.files import AnyPath
from smtmwe.translation.pipeline import TermMapping
from smtmwe.translation.results import TranslationResult

MAX_PENDING_REQUESTS = 256
_WARM_UP_TEXT = "Start <b>1</b> up."

_RequestOutcome = list[TranslationResult] | Exception


@dataclass(frozen=True)
class _PendingRequest:
    messages: list[Message]
    terms: TermMapping
    future: asyncio.Future[list[TranslationResult]]


class TranslationWorker:
    """Runs a translation pipeline on one thread, so that the event loop is not blocked."""

    def __init__(self, run_path: AnyPath, glossary_path: AnyPath | None) -> None:
        """Open the run at `run_path`. A `glossary_path` replaces the run's glossary."""
        self._run_directory = RunDirectory(Path(run_path))
        self._additions_mtime = get_additions_mtime(self._run_directory)
        self.translator = load_translator(run_path, glossary=glossary_path)
        self.translator([_WARM_UP_TEXT])  # Loads the kernels before the first request.
        self._text_lookup = TextLookup(self._run_directory, self.translator.language_pair.source)
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._pending_call_count = 0
        self._queued_requests: list[_PendingRequest] = []
        self._queue_task: asyncio.Task[None] | None = None

    @property
    def is_full(self) -> bool:
        """Whether the queued requests and unfinished calls have reached MAX_PENDING_REQUESTS."""
        return len(self._queued_requests) + self._pending_call_count >= MAX_PENDING_REQUESTS

    async def translate_messages(
        self, messages: list[Message], terms: TermMapping
    ) -> list[TranslationResult]:
        """Return the result for each of `messages`, with `terms` as additional glossary terms."""
        request = _PendingRequest(messages, terms, asyncio.get_running_loop().create_future())
        self._queued_requests.append(request)
        if not self._queue_task or self._queue_task.done():
            self._queue_task = asyncio.create_task(self._process_queue())
        return await request.future

    async def find_alternatives(
        self, message: Message, count: int, terms: TermMapping
    ) -> list[str]:
        """Return up to `count` translations of `message`, with `terms` as additional terms."""
        return await self._run_on_worker_thread(
            lambda: self.translator.alternatives(message, count, terms)
        )

    async def lookup_text(self, text: str) -> dict[str, Any]:
        """Return the dictionary MWEs and nearest memory matches of `text`, as `/explain` does."""
        return await self._run_on_worker_thread(
            lambda: self._text_lookup.describe_text(text, self.translator)
        )

    async def add_suggestion(self, source: str, target: str) -> None:
        """Store the pair of `source` and `target` in the run's memory, for the next batch on."""
        memory = self.translator.memory
        training_index = memory.training_index if memory else None
        entries = [MemoryEntry(source, target)]
        await asyncio.to_thread(
            add_memory_entries, self._run_directory, entries, ["/suggest"], training_index
        )

    async def _run_on_worker_thread[T](self, function: Callable[[], T]) -> T:
        self._pending_call_count += 1
        try:
            return await asyncio.wrap_future(self._executor.submit(function))
        finally:
            self._pending_call_count -= 1

    async def _process_queue(self) -> None:
        """Translate the queued requests in batches, until the queue is empty."""
        while self._queued_requests:
            requests = self._queued_requests
            self._queued_requests = []
            outcomes = await self._run_on_worker_thread(partial(self._translate_batch, requests))
            for request, outcome in zip(requests, outcomes, strict=True):
                if request.future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    request.future.set_exception(outcome)
                else:
                    request.future.set_result(outcome)

    def _translate_batch(self, requests: Sequence[_PendingRequest]) -> list[_RequestOutcome]:
        """Return the results or the exception of each of `requests`.

        If the batch fails, each request is retried alone, so that its error affects no other.
        """
        messages = [message for request in requests for message in request.messages]
        terms_per_message = [request.terms for request in requests for _ in request.messages]
        try:
            self._reload_memory_if_changed()
            results = self.translator.translate_messages(messages, terms_per_message)
        except Exception as error:
            if len(requests) == 1:
                return [error]
            return [outcome for request in requests for outcome in self._translate_batch([request])]
        outcomes: list[_RequestOutcome] = []
        start = 0
        for request in requests:
            end = start + len(request.messages)
            outcomes.append(results[start:end])
            start = end
        return outcomes

    def _reload_memory_if_changed(self) -> None:
        """Reopen the translation memory if `smtmwe add` or `/suggest` has changed its additions."""
        additions_mtime = get_additions_mtime(self._run_directory)
        memory = self.translator.memory
        if additions_mtime == self._additions_mtime or not memory:
            return
        updated_memory = open_memory(self._run_directory, memory.training_index)
        self.translator = replace(self.translator, memory=updated_memory)
        self._additions_mtime = additions_mtime
