import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from huggingface_hub import constants

from labelpond.annotation import pipeline
from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors.pretrained import Dinov2
from labelpond.annotation.pretrained import runtime, towers
from labelpond.annotation.pretrained.checkpoints import DINOV2, WEIGHTS
from labelpond.errors import InputError
from tests.tiny_weights import write_tiny_weights


@pytest.fixture(autouse=True)
def fresh_home(monkeypatch, tmp_path):
    monkeypatch.setenv("LABELPOND_HOME", str(tmp_path / "home"))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A local stand-in for the hub, and the checkpoint that it serves."""
    content = (Path(os.environ["LABELPOND_WEIGHTS"]) / DINOV2.name / WEIGHTS).read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("X-Repo-Commit", DINOV2.revision)
            self.send_header("ETag", '"tiny"')
            # The hub offers Xet, whose downloads cannot be cancelled. Here they would fail.
            self.send_header("X-Xet-Hash", "0" * 64)
            self.send_header("X-Xet-Refresh-Route", f"{address}/xet")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.delenv("LABELPOND_WEIGHTS")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", len(content) // 4)
        yield replace(DINOV2, sizes={WEIGHTS: len(content)})
        server.shutdown()


def test_a_download_is_announced_reported_and_made_once(hub):
    assert runtime.pending_downloads(hub) == {"facebook/dinov2-small": hub.sizes[WEIGHTS]}
    shares = []
    assert (runtime.prepare(hub, shares.append) / "dinov2.onnx").is_file()
    assert len(shares) > 4
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
    assert runtime.pending_downloads(hub) == {}


def test_cancelling_a_download_is_not_mistaken_for_a_network_fault(hub):
    def cancel(share):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        runtime.prepare(hub, cancel)
    assert runtime.prepare(hub).is_dir()


def test_offline_the_error_names_the_setting_and_the_preset(hub, monkeypatch, scenes, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    photo = pipeline.PhotoFile("a", next(scenes.rglob("*.jpg")), "0" * 64)
    with pytest.raises(InputError, match=r"network.*LABELPOND_WEIGHTS.*classic"):
        pipeline.describe([photo], [Dinov2()], VectorCache(tmp_path))


def test_a_folder_without_usable_weights_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("LABELPOND_WEIGHTS", str(tmp_path))
    assert Dinov2().pending_downloads() == {}
    with pytest.raises(InputError, match=r"has no dinov2-small/model\.safetensors"):
        pipeline.prepare([Dinov2()])
    (tmp_path / "dinov2-small").mkdir()
    (tmp_path / "dinov2-small" / WEIGHTS).write_text("version https://git-lfs")
    with pytest.raises(InputError, match="damaged"):
        pipeline.prepare([Dinov2()])


def test_other_weights_never_share_cached_vectors(monkeypatch, tmp_path):
    before = Dinov2().cache_key
    monkeypatch.setenv("LABELPOND_WEIGHTS", str(write_tiny_weights(tmp_path, seed=1)))
    assert Dinov2().cache_key != before


def test_weights_are_known_by_all_their_bytes(monkeypatch, tmp_path):
    monkeypatch.setenv("LABELPOND_WEIGHTS", str(tmp_path))
    (file := tmp_path / DINOV2.name / WEIGHTS).parent.mkdir()
    end, fingerprints = bytes(2**20), set()
    for middle in (b"published", b"finetuned"):
        file.write_bytes(content := end + middle + end)
        os.utime(file, (len(fingerprints),) * 2)  # both writes may fall in one tick of the clock
        fingerprints.add(DINOV2.fingerprint())
    assert len(fingerprints) == 2
    published = replace(DINOV2, published_sha256=hashlib.sha256(content).hexdigest())
    assert published.fingerprint() == DINOV2.published_fingerprint


def test_of_several_that_start_at_once_only_one_converts(monkeypatch):
    built = []
    monkeypatch.setitem(
        towers.BUILDERS, "dinov2", lambda *given: built.append(1) or towers.dinov2(*given)
    )
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(runtime.prepare, [DINOV2] * 4))
    assert len(built) == len(folders) == 1


def test_the_runtime_keeps_to_the_thread_limit_and_sends_no_telemetry(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    session = runtime._session(runtime.prepare(DINOV2) / "dinov2.onnx")
    assert session.get_session_options().intra_op_num_threads == 3
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
