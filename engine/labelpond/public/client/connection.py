"""Requests to a server's API: signed with a token, paged, and repeated when the line drops."""

import json
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from labelpond.errors import InputError
from labelpond.public.display import progress_bars

SECONDS_BEFORE_RETRIES = (0.5, 2, 5, 15)
TIMEOUT_SECONDS = 300
LONGEST_POLL_SECONDS = 2
ITEMS_PER_PAGE = 1000
UNAVAILABLE = (502, 503, 504)  # what a proxy says while the server restarts


class ServerError(InputError):
    """The server refused a request, could not be reached, or reported a failed job."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # HTTP's, if there was an answer


class Connection:
    def __init__(self, url: str, token: str, shows_progress: bool) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"A server's address starts with http:// or https://, unlike {url}.")
        self.url, self._token = url.rstrip("/").removesuffix("/api"), token.strip()
        self.shows_progress = shows_progress

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Return the answer's JSON. A POST is never repeated, since it may have been acted on."""
        for pause in () if method == "POST" else SECONDS_BEFORE_RETRIES:
            try:
                return self._call_once(method, path, body, query)
            except ServerError as error:
                if error.status not in (None, *UNAVAILABLE):
                    raise
            time.sleep(pause)
        return self._call_once(method, path, body, query)

    def items(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        """Yield every item of a list that comes in pages."""
        offset, count = 0, 1
        while offset < count:
            page = self.call("GET", path, limit=ITEMS_PER_PAGE, offset=offset, **query)
            yield from page["items"]
            offset, count = offset + ITEMS_PER_PAGE, page["count"]

    def download(self, path: str, target: Path, **query: Any) -> Path:
        """Save an answer as a file, which appears only when it is whole."""
        draft = target.with_name(f".{target.name}.draft")
        try:
            with draft.open("wb") as file, self._opened("GET", path, None, query) as response:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise ServerError(f"The download of {target.name} was cut short.")
            return draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def wait_for(self, job_id: int) -> None:
        """Return when the job is done, and raise its error if it is not."""
        pause, bars = 0.05, {}
        with progress_bars(self.shows_progress) as stages:
            while (job := self.call("GET", f"/jobs/{job_id}"))["state"] in ("queued", "running"):
                if (stage := job["stage"] or "Queued") not in bars:
                    bars[stage] = stages(stage)
                bars[stage](job["share_done"])
                time.sleep(pause := min(1.5 * pause, LONGEST_POLL_SECONDS))
        if job["state"] != "done":
            raise ServerError(job["error"] or "The job was cancelled.")

    def _call_once(self, method: str, path: str, body: Any, query: Mapping[str, Any]) -> Any:
        with self._opened(method, path, body, query) as response:
            content, is_json = response.read(), "json" in response.headers.get_content_type()
        if content and not is_json:
            raise ServerError(f"{self.url} did not answer {path} with JSON.", response.status)
        return json.loads(content) if content else None

    @contextmanager
    def _opened(
        self, method: str, path: str, body: Any, query: Mapping[str, Any]
    ) -> Iterator[HTTPResponse]:
        asked = urlencode({key: each for key, each in query.items() if each is not None}, True)
        address = f"{self.url}/api/{path.lstrip('/')}" + (f"?{asked}" if asked else "")
        is_bytes = isinstance(body, bytes)
        data = body if is_bytes or body is None else json.dumps(body).encode()
        kind = "application/octet-stream" if is_bytes else "application/json"
        request = Request(address, data, {"Content-Type": kind}, method=method)
        # A redirect to another host must not take the token along.
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                yield response
        except HTTPError as error:
            raise ServerError(_reason(error), error.code) from None
        except (OSError, HTTPException) as error:
            raise ServerError(f"{self.url} cannot be reached: {error}") from error


def _reason(error: HTTPError) -> str:
    if error.code == 401:
        return "The server does not accept this token. Make one under “API tokens”."
    if "json" not in error.headers.get_content_type():
        return f"The server answered {error.code}, {error.reason}."
    detail = json.load(error).get("detail", error.reason)
    if isinstance(detail, list):  # the faults of a request that does not fit the schema
        return " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in detail)
    return str(detail)
