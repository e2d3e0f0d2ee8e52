"""A patient user of the API, who tries again while the server is down."""

import hashlib
import json
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PATIENCE_SECONDS = 300
CLEAR_ERRORS = ("disk is full", "too little memory")


class User:
    def __init__(self, url, token):
        self.url, self.token = url, token
        self.retried = []  # the errors that a retry cleared

    def raw(self, method, path, body=None, *, may_be_gone=False):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(f"{self.url}/api{path}", data, headers, method=method)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                with urlopen(request, timeout=PATIENCE_SECONDS) as response:
                    return response.read()
            except HTTPError as error:
                answer = error.read().decode()
                # A deletion whose answer was lost is repeated, and finds nothing.
                if (may_be_gone or method == "DELETE") and error.code == 404:
                    return b""
                if error.code < 500 and "free." not in answer:  # a full disk is waited out
                    raise AssertionError(f"{method} {path}: {answer}") from error
            except (OSError, HTTPException):
                pass
            assert time.monotonic() < deadline, f"{method} {path} never succeeded."
            time.sleep(0.2)

    def call(self, method, path, body=None):
        return json.loads(self.raw(method, path, body) or "null")

    def finished(self, path):
        """The run or import, once it is done. One that stops for a clear reason is retried."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (job := (thing := self.call("GET", path))["job"])["state"] != "done":
            assert time.monotonic() < deadline, f"{path} never ended: {job}"
            if job["state"] in ("failed", "cancelled"):
                self.retry(job["id"], job["error"])
            time.sleep(0.2)
        return thing

    def retry(self, job_id, error):
        assert not error or any(clear in error for clear in CLEAR_ERRORS), error
        self.retried.append(error or "Cancelled.")
        self.call("POST", f"/jobs/{job_id}/retry")

    def upload(self, project, archive, **choices):
        """Returns the import's id."""
        content = archive.read_bytes()
        files = [{"path": archive.name, "size": len(content), "modified": time.time()}]
        body = {"files": files, "choices": {"preview": False, **choices}}
        upload = self.call("POST", f"/projects/{project}/uploads", body)
        while upload["import_id"] is None:
            at = upload["received"]
            upload = self.call(
                "PUT", f"/uploads/{upload['id']}?offset={at}", content[at:][: 1 << 20]
            )
        return upload["import_id"]

    def dataset(self, project, archive, **choices):
        return self.finished(f"/imports/{self.upload(project, archive, **choices)}")["dataset_id"]

    def run(self, dataset, preset, **settings):
        body = {"preset": preset, "settings": settings}
        return self.call("POST", f"/datasets/{dataset}/runs", body)["id"]

    def results(self, run_id):
        """All that a finished run found, without ids."""
        while True:
            run = self.finished(f"/runs/{run_id}")
            cases = self.call("GET", f"/runs/{run_id}/cases")["items"]
            if not (errors := [case["error"] for case in cases if case["error"]]):
                break
            self.retry(run["job"]["id"], errors[0])
        masks = [self.raw("GET", f"/cases/{case['id']}/mask") for case in cases]
        photos = [] if cases else self.call("GET", f"/runs/{run_id}/photos?limit=1000")["items"]
        return {
            "counts": self.call("GET", f"/datasets/{run['dataset_id']}")["current"]["counts"],
            "metrics": run["metrics"],
            "masks": [hashlib.sha256(mask).hexdigest() for mask in masks],
            "scores": {photo["path"]: photo["scores"] for photo in photos},
        }
