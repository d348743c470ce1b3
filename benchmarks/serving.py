"""The server on loopback: latency, throughput against `translate`, and memory over many requests.

python benchmarks/serving.py RUN TEXT [--requests 100000]
"""

import http.client
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from measurement import SMTMWE_COMMAND, measure_command, read_lines, read_private_memory_kib

import smtmwe
from smtmwe.text.language_pair import LanguagePair

HOST = "127.0.0.1"
CLIENT_COUNT = 16
LATENCY_REQUEST_COUNT = 500
MEMORY_SAMPLE_COUNT = 5
POLL_INTERVAL_SECONDS = 0.2


class RunningServer(NamedTuple):
    """A `smtmwe serve` process that accepts connections."""

    process_id: int
    port: int
    language_pair: LanguagePair


class TimedResponse(NamedTuple):
    """The result of one request to `/translate`."""

    translation: str
    latency_seconds: float


def is_port_open(port: int) -> bool:
    """Return whether `port` on loopback accepts a connection."""
    with socket.socket() as connection:
        return connection.connect_ex((HOST, port)) == 0


@contextmanager
def start_server(run_directory: str) -> Iterator[RunningServer]:
    """Serve `run_directory` on a free port, and yield the server once it accepts connections."""
    language_pair = smtmwe.load_translator(run_directory).language_pair
    with socket.create_server((HOST, 0)) as listener:
        _, port = listener.getsockname()
    command = [*SMTMWE_COMMAND, "serve", run_directory, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not is_port_open(port):
                time.sleep(POLL_INTERVAL_SECONDS)
            if process.returncode is not None:
                sys.exit(f"{command} exited with {process.returncode} before it served a request.")
            yield RunningServer(process.pid, port, language_pair)
        finally:
            process.terminate()


def translate_sequentially(server: RunningServer, lines: list[str]) -> list[TimedResponse]:
    """Return the response of `server` to each of `lines`, sent in order over one connection."""
    languages = {"source": server.language_pair.source, "target": server.language_pair.target}
    responses = []
    with closing(http.client.HTTPConnection(HOST, server.port)) as connection:
        for line in lines:
            body = json.dumps({"q": line, **languages}).encode()
            start_time = time.perf_counter()
            connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
            translation = json.load(connection.getresponse())["translatedText"]
            responses.append(TimedResponse(translation, time.perf_counter() - start_time))
    return responses


def translate_concurrently(server: RunningServer, lines: list[str]) -> list[str]:
    """Return the translations of `lines` by `server`, sent by `CLIENT_COUNT` parallel clients."""
    with ThreadPoolExecutor(CLIENT_COUNT) as executor:
        futures = [
            executor.submit(translate_sequentially, server, lines[client_index::CLIENT_COUNT])
            for client_index in range(CLIENT_COUNT)
        ]
    translations = [""] * len(lines)
    for client_index, future in enumerate(futures):
        responses = future.result()
        translations[client_index::CLIENT_COUNT] = [response.translation for response in responses]
    return translations


def print_memory_growth(server: RunningServer, lines: list[str], request_count: int) -> None:
    """Send `request_count` distinct short prefixes of `lines`, and print `server`'s memory use."""
    prefixes = [" ".join(line.split()[:3]) for line in lines]
    for request_indices in np.array_split(np.arange(request_count), MEMORY_SAMPLE_COUNT):
        queries = [f"{prefixes[index % len(lines)]} {index}" for index in request_indices.tolist()]
        translate_concurrently(server, queries)
        memory_mib = read_private_memory_kib(server.process_id) // 1024
        print(f"after {request_indices[-1] + 1:,} requests: {memory_mib} MiB private", flush=True)


@click.command(help=__doc__)
@click.argument("run_directory", metavar="RUN")
@click.argument("text_path", metavar="TEXT", type=Path)
@click.option(
    "--requests",
    "request_count",
    default=0,
    help="The number of short, distinct requests over which memory is sampled.",
)
def main(run_directory: str, text_path: Path, request_count: int) -> None:
    lines = read_lines(text_path)
    with tempfile.NamedTemporaryFile() as output_file:
        output_path = Path(output_file.name)
        command_usage = measure_command(
            *SMTMWE_COMMAND, "translate", run_directory, stdin=text_path, stdout=output_path
        )
        expected_translations = read_lines(output_path)
    with start_server(run_directory) as server:
        responses = translate_sequentially(server, lines[:LATENCY_REQUEST_COUNT])
        latencies = [response.latency_seconds for response in responses]
        print(f"one client: {1000 * np.percentile(latencies, 95):.0f} ms at the 95th percentile")
        start_time = time.perf_counter()
        actual_translations = translate_concurrently(server, lines)
        relative_speed = command_usage.wall_seconds / (time.perf_counter() - start_time)
        print(
            f"{CLIENT_COUNT} clients: {relative_speed:.0%} of translate's speed; "
            f"the same: {actual_translations == expected_translations}"
        )
        if request_count:
            print_memory_growth(server, lines, request_count)


if __name__ == "__main__":
    main()
