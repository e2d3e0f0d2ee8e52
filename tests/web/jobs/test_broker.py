import runpy
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
import redis

from labelpond_web.jobs import broker
from tests.drills.cluster import free_port


def app_for_these_settings():
    return runpy.run_path(broker.__file__, run_name=broker.__name__)["app"]


@contextmanager
def redis_on(port):
    command = ["redis-server", "--bind", "127.0.0.1", "--save", "", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        client = redis.Redis("127.0.0.1", port)
        try:
            while server.poll() is None:
                with suppress(redis.ConnectionError):
                    client.ping()
                    break
                time.sleep(0.05)
            yield client
        finally:
            server.kill()


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis's program")
def test_wake_ups_arrive_again_after_redis_was_down(settings, monkeypatch, caplog):
    port = free_port()
    settings.REDIS_URL = f"redis://127.0.0.1:{port}/0"
    monkeypatch.setattr(broker, "app", app_for_these_settings())
    with redis_on(port) as client:
        broker.wake("runs", 2)
        assert client.llen("runs") == 2
    broker.wake("runs")
    assert "Could not wake a worker" in caplog.text
    with redis_on(port) as client:
        broker.wake("runs", 3)
        assert client.llen("runs") == 3
        broker.wake("runs", 100)
        assert client.llen("runs") == broker.MOST_WAKE_UPS


def test_wake_ups_do_not_pile_up_behind_a_long_run(home, monkeypatch):
    monkeypatch.setattr(broker, "app", app_for_these_settings())
    for _ in range(3):
        broker.wake("runs", 50)
    broker.wake("quick")
    queues = [message.suffixes[0] for message in home.glob("broker/*.msg")]
    assert (queues.count(".runs"), queues.count(".quick")) == (broker.MOST_WAKE_UPS, 1)
