"""Runs on a Dask cluster, including the loss of a worker."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import distributed
import pytest

import smtmwe
from smtmwe import UserError
from smtmwe.alignment import aligner
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.moses.formats.phrase_tables import render_phrase_table
from smtmwe.smt.phrases import extraction
from smtmwe.workflow.cluster import ClusterScheduler
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.step_cache import StepCache

WORKER_COUNT = 2
POLL_INTERVAL_SECONDS = 0.01
SMALL_SHARD_CONSTANTS = {
    aligner: {"_MAX_UNSHARDED_TOKEN_PAIRS": 40_000, "_TOKEN_PAIRS_PER_SHARD": 20_000},
    extraction: {"_CHUNK_TOKEN_COUNT": 300, "_SHARD_TOKEN_COUNT": 1000, "_MAX_IN_MEMORY_TOKENS": 0},
}
"""Module constants that make even the demo corpus large enough to be sharded."""


class LoopbackCluster(NamedTuple):
    client: distributed.Client
    worker_processes: list[subprocess.Popen]


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler on loopback, and two workers with another working directory than the test's."""
    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, **settings) as local_cluster,
        local_cluster.get_client() as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker"]
        command += [local_cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        worker_directory = tmp_path_factory.mktemp("workers")
        processes = [subprocess.Popen(command, cwd=worker_directory) for _ in range(WORKER_COUNT)]
        try:
            client.wait_for_workers(WORKER_COUNT, timeout=120)
            yield LoopbackCluster(client, processes)
        finally:
            for process in processes:
                process.kill()
                process.wait()


def read_results_without_timings(run):
    return json.loads((run.folder / "results.json").read_bytes()) | {"seconds": None}


def wait_until(condition, future):
    """Wait until `condition()` is true. Fail if `future` finishes first."""
    while not future.done() and not condition():
        time.sleep(POLL_INTERVAL_SECONDS)
    assert not future.done(), future.result()


def test_cluster_run_survives_worker_loss_and_propagates_user_errors(
    cluster, demo_run, tmp_path, monkeypatch
):
    client = cluster.client
    options = {"scheduler": client.scheduler.address, "out": "run", "runs": 2, "jobs": 1}
    monkeypatch.chdir(tmp_path)

    def are_all_workers_busy_after_alignment():
        return any(tmp_path.glob(".smtmwe/align_bitext-*")) and all(client.processing().values())

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(smtmwe.run, **options)
        wait_until(are_all_workers_busy_after_alignment, future)
        cluster.worker_processes[0].kill()
        run = future.result()
    assert read_results_without_timings(run) == read_results_without_timings(demo_run)
    assert len(client.nthreads()) == 1
    assert run.report.details.stage_seconds["tune"] > 0

    (tmp_path / "terms.tsv").write_text("a\tb\n")
    with pytest.raises(UserError, match="terms.tsv lists no MWEs"):
        smtmwe.run(mwe_test="terms.tsv", **options)


def test_sharded_step_uses_both_workers_and_survives_worker_loss(cluster, tmp_path, monkeypatch):
    client = cluster.client
    for module, constants in SMALL_SHARD_CONSTANTS.items():
        client.run(exec, f"import {module.__name__} as m; vars(m).update({constants})", {})
        for name, value in constants.items():
            monkeypatch.setattr(module, name, value)
    (baseline,) = ExperimentPlan(RunOptions(runs=1)).systems.runs_by_system["baseline"]
    (table_step,) = baseline.artifacts["tables"]
    scheduler = ClusterScheduler(StepCache(tmp_path), False, client.scheduler.address, 1)
    pids_by_worker = client.run(os.getpid)

    def find_busy_pids(task_prefix):
        return {
            pids_by_worker[worker]
            for worker, task_keys in client.processing().items()
            if any(key.startswith(task_prefix) for key in task_keys)
        }

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(scheduler.compute_result, table_step)
        wait_until(lambda: len(find_busy_pids("run_shard")) >= WORKER_COUNT, future)
        (shard_only_process,) = (
            process
            for process in cluster.worker_processes
            if process.pid not in find_busy_pids("align")
        )
        shard_only_process.kill()
        actual = future.result()
    expected = StepScheduler(None).compute_result(table_step)
    assert b"".join(render_phrase_table(actual)) == b"".join(render_phrase_table(expected))
    assert not list(tmp_path.glob("smtmwe-*/*"))


def test_run_without_scheduler_opens_no_socket(tmp_path):
    (tmp_path / "a.tsv").write_text("red\trojo\n")
    script = (
        "import sys, smtmwe; socket_events = []; "
        "sys.addaudithook(lambda name, _: name in ('socket.bind', 'socket.connect') "
        "and socket_events.append(name)); "
        "smtmwe.run(train='a.tsv', dev='a.tsv', test='a.tsv', source='en', target='es'); "
        "print(socket_events)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"[]"
