"""Imports and runs go round and round while faults are injected, and nothing may be lost."""

import random
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from threading import Event

import nibabel as nib
import numpy as np
import psutil

from labelpond.annotation.synthetic import write_scenes
from labelpond.segmentation.phantoms import write_phantoms
from tests.drills.cluster import LABELPOND, Embedded
from tests.drills.faults import RUNNING
from tests.drills.user import PATIENCE_SECONDS, User

MEMORY_OF_PER_SLOT = 700 * 10**6
UNFINISHED = "SELECT id FROM jobs_job WHERE state IN ('queued', 'running')"


def archive(folder, write, **options):
    write(folder, **options)
    return Path(shutil.make_archive(folder, "zip", folder))


class Drill:
    def __init__(self, cluster, seed):
        self.cluster, self.random = cluster, random.Random(seed)
        self.user = User(cluster.url, cluster.make_owner())
        self.project = self.user.call("POST", "/projects", {"name": "Drill"})["id"]
        inputs = cluster.folder / "inputs"
        self.workloads = {
            archive(inputs / "photos", write_scenes, count=600, seed=1): "patsi-cedd",
            archive(inputs / "scans", write_phantoms, count=3): "tumour",
        }
        self.small_archive = archive(inputs / "small", write_scenes, count=20, seed=1)
        self.kept_dataset = self.user.dataset(self.project, archive(inputs / "kept", write_scenes))
        self.kept_run = self.user.run(self.kept_dataset, "patsi-cedd")
        self.user.finished(f"/runs/{self.kept_run}")
        self.expected = {each: self.one_round(each) for each in self.workloads}
        self.injected, self.seconds, self.rounds = Counter(), Counter(), 0
        self.comments, self.verdicts = [], {}
        self.over = Event()

    def one_round(self, archive):
        dataset = self.user.dataset(self.project, archive)
        results = self.user.results(self.user.run(dataset, self.workloads[archive]))
        self.delete(f"/datasets/{dataset}")
        return results

    def delete(self, path):
        self.user.call("DELETE", path)
        self.user.call("DELETE", f"/projects/{self.project}/bin")

    def endure(self, kinds, faults):
        """Inject this many faults, taking the kinds in turn."""

        def until_over(function):
            try:
                function()
            finally:
                self.over.set()

        strands = [lambda: self.inject(kinds, faults), self.work, self.review, self.watch_tasks]
        with ThreadPoolExecutor(len(strands)) as pool:
            list(pool.map(until_over, strands))

    def inject(self, kinds, faults):
        self.random.shuffle(kinds)
        for fault in islice(cycle(kinds), faults):
            started = time.monotonic()
            # Only a live heartbeat shows that the last fault is over, and that work is under way.
            silent = set(self.cluster.query(RUNNING) or [])
            while not set(self.cluster.query(RUNNING) or []) - silent:
                if self.over.wait(0.05):
                    return
            time.sleep(self.random.uniform(0, 0.3))
            fault(self)
            name = fault.__name__.replace("_", " ")
            self.injected[name] += 1
            self.seconds[name] += time.monotonic() - started

    def work(self):
        for each in cycle(self.workloads):
            for part, found in self.one_round(each).items():
                assert found == self.expected[each][part], f"{each.name}, {part}: {found!s:.500}"
            self.rounds += 1
            if self.over.is_set():
                return

    def review(self):
        review = self.user.call("POST", f"/runs/{self.kept_run}/reviews", {"size": 60})["id"]
        self.verdicts_path = f"/reviews/{review}/verdicts"
        items = self.user.call("GET", self.verdicts_path)["items"]
        for number, item in zip(count(), cycle(items)):
            text = f"note {number}"
            self.user.call("PUT", f"/verdicts/{item['id']}", {"tags": [text]})
            self.verdicts[item["id"]] = [text]
            self.user.call("POST", f"/runs/{self.kept_run}/comments", {"text": text})
            self.comments.append(text)
            if self.over.wait(0.5):
                return

    def watch_tasks(self):
        """A finished chunk is never redone. Only a summary is, after a failed case is retried."""
        done = {}
        chunks = "SELECT id, attempt, state FROM jobs_task WHERE step <> 'segmentation.summarise'"
        while not self.over.wait(0.2):
            for pk, attempt, state in self.cluster.query(chunks) or []:
                assert done.get(pk, attempt) == attempt, f"Task {pk} was redone."
                if state == "done":
                    done[pk] = attempt

    def exhaust_memory(self):
        """One case needs more than a slot has. This thread plays the kernel's part."""
        folder = self.cluster.folder / "inputs" / "greedy"
        write_phantoms(folder, count=1)
        small = nib.load(next(folder.glob("*/*flair*")))
        voxels = np.asarray(small.dataobj).repeat(6, 0).repeat(6, 1).repeat(6, 2)
        (folder / "huge").mkdir()
        nib.save(nib.Nifti1Image(voxels, np.eye(4)), folder / "huge" / "huge_flair.nii.gz")
        dataset = self.user.dataset(self.project, archive(folder, lambda _: None))
        run = self.user.run(dataset, "tumour")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.user.call("GET", f"/runs/{run}")["job"]["state"] in ("queued", "running"):
            assert time.monotonic() < deadline, "The greedy job never ended."
            for worker in self.cluster.descendants("--queues runs"):
                for slot in worker.children():
                    with suppress(psutil.Error):
                        if slot.memory_info().rss > MEMORY_OF_PER_SLOT:
                            slot.kill()
            time.sleep(0.05)
        huge, ordinary = self.user.call("GET", f"/runs/{run}/cases")["items"]
        assert "too little memory" in huge["error"], huge
        assert not ordinary["error"]
        self.delete(f"/datasets/{dataset}")
        self.injected["exhaust memory"] += 1

    def wait_until_idle(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (unfinished := self.cluster.query(UNFINISHED)) != []:
            assert time.monotonic() < deadline, f"Still running: {unfinished}"
            time.sleep(0.5)

    def check_aftermath(self):
        self.wait_until_idle()
        stored = {text for (text,) in self.cluster.query("SELECT text FROM reviews_comment")}
        assert stored >= set(self.comments), "A comment was lost."
        verdicts = self.user.call("GET", self.verdicts_path)["items"]
        assert {v["id"]: v["tags"] for v in verdicts if v["decided"]} == self.verdicts
        audit = self.cluster.call(LABELPOND, "audit")
        assert audit.returncode == 0, audit.stdout + audit.stderr
        assert "IntegrityError" not in Path(self.cluster.log.name).read_text()
        ended = [name for name, each in self.cluster.processes.items() if each.poll() is not None]
        assert not ended, f"These ended by themselves: {ended}"

    def check_backup(self):
        backup, restored = (
            self.cluster.folder / "backup",
            Embedded(self.cluster.folder / "restored"),
        )
        assert self.cluster.call(LABELPOND, "backup", backup).returncode == 0
        assert restored.call(LABELPOND, "restore", backup).returncode == 0
        run = f"/runs/{self.kept_run}"
        paths = [run, f"{run}/photos", f"{run}/comments", f"{run}/sign-offs", self.verdicts_path]
        with restored:
            copy = User(restored.url, self.user.token)
            for path in paths:
                assert copy.call("GET", path) == self.user.call("GET", path), path

    def put_back_an_older_database(self):
        """A run is then deleted for good, and the files that came later must all survive."""
        self.cluster.copy_database()
        older = set(self.cluster.home.glob("content/*/*"))
        self.user.dataset(self.project, next(iter(self.workloads)))
        newer = set(self.cluster.home.glob("content/*/*")) - older
        with self.cluster.switched_off():
            self.cluster.put_back_database()
        self.delete(f"/runs/{self.kept_run}")
        self.wait_until_idle()
        left = set(self.cluster.home.glob("content/*/*"))
        assert older - left, "The run's own files stayed."
        assert len(newer) > 1000
        assert newer <= left
        self.injected["put back an older database"] += 1
