import json
import threading
import time
from pathlib import Path

import polya
import pytest

COUNTER = "space up { given top: int; state n: 0..9 = 0; operator go() { require n < 9; n += 1 }; goal n == top }"


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A head that runs nothing, and two workers, all on loopback."""
    # Unless this file exists, Ray asks cloud metadata servers where it is, even with its statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 2\n")
    settings = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    import ray
    from ray.cluster_utils import Cluster

    node = {"node_ip_address": "127.0.0.1", "include_dashboard": False, "resources": {"TPU": 0}}
    checks = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "health_check_failure_threshold": 4}
    local = Cluster(initialize_head=True, head_node_args={**node, "num_cpus": 0, "_system_config": checks})
    try:
        workers = [local.add_node(num_cpus=1, **node) for _ in range(2)]
        ray.init(address=local.address, _node_ip_address="127.0.0.1")
        yield local, workers
    finally:
        ray.shutdown()
        local.shutdown()


def answers(path):
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    return [(row["id"], row["status"], row["report"]) for row in rows]


def test_losing_a_worker_loses_and_doubles_nothing(cluster, tmp_path):
    (local, workers), jobs, results = cluster, tmp_path / "jobs.jsonl", tmp_path / "ray.jsonl"
    jobs.write_text(json.dumps({"text": COUNTER, "sweep": {"set.top": {"from": 1, "to": 80}}}))
    done_at_the_kill = []

    def kill():
        while not results.exists() or results.read_text().count("\n") < 10:
            time.sleep(0.01)
        done_at_the_kill.append(results.read_text().count("\n"))
        local.remove_node(workers[0], allow_graceful=False)

    killer = threading.Thread(target=kill, daemon=True)
    killer.start()
    report = polya.batch(jobs, results, ray=True)
    killer.join(60)
    assert done_at_the_kill[0] < 80 and (report.status, report.ran) == ("ok", 80)
    assert answers(results) == answers(polya.batch(jobs, tmp_path / "local.jsonl").files[0])
