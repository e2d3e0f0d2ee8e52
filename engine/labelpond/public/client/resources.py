"""A server, its datasets and its runs, as objects."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from labelpond.errors import InputError
from labelpond.public.client.connection import Connection
from labelpond.public.client.uploads import send
from labelpond.public.display import html_table
from labelpond.public.paths import PathLike, existing

FIRST_PROJECT = "My project"


class Resource:
    """Something on the server. The fields of the API's answer are its attributes."""

    route: str

    def __init__(self, connection: Connection, fields: Mapping[str, Any]) -> None:
        self._connection, self.fields = connection, dict(fields)
        self._path = f"/{self.route}/{fields['id']}"

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["fields"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}: {self.name}>"

    def refresh(self) -> Self:
        self.fields = self._connection.call("GET", self._path)
        return self

    def delete(self) -> None:
        """Move it to the project's bin."""
        self._connection.call("DELETE", self._path)


class RemoteRun(Resource):
    """A run has `metrics`, `validation`, `parameters` and `job`, among others."""

    route = "runs"

    def wait(self) -> Self:
        """Return when the run has finished. A failure raises ServerError with its reason."""
        self._connection.wait_for(self.job["id"])
        return self.refresh()

    def cancel(self) -> None:
        self._connection.call("POST", f"/jobs/{self.job['id']}/cancel")

    def retry(self) -> Self:
        self._connection.call("POST", f"/jobs/{self.job['id']}/retry")
        return self.wait()

    @property
    def tags(self) -> dict[str, list[str]]:
        """Return each photo's tags, the likeliest first."""
        return {photo["path"]: photo["tags"] for photo in self.photos()}

    def photos(self) -> Iterator[dict[str, Any]]:
        """Yield each tagged photo's `path`, `tags` and `scores`."""
        return self._connection.items(f"{self._path}/photos")

    def concept_metrics(self) -> dict[str, dict[str, float | None]]:
        return self._connection.call("GET", f"{self._path}/concepts")

    def cases(self) -> Iterator[dict[str, Any]]:
        """Yield each segmented case's `case`, `metrics`, `notes` and `error`."""
        return self._connection.items(f"{self._path}/cases")

    def save_masks(self, folder: PathLike) -> list[Path]:
        """Download each case's mask as CASE.nii.gz."""
        (out := Path(folder).expanduser()).mkdir(parents=True, exist_ok=True)
        names = {case["id"]: Path(case["case"]).name for case in self.cases() if not case["error"]}
        download = self._connection.download
        return [download(f"/cases/{pk}/mask", out / f"{name}.nii.gz") for pk, name in names.items()]

    def apply(self, dataset: "RemoteDataset") -> "RemoteRun":
        """Apply this run's model to another dataset, and wait for the result."""
        fields = self._connection.call("POST", f"{self._path}/apply", {"dataset_id": dataset.id})
        return RemoteRun(self._connection, fields).wait()

    def compare(self, *others: "RemoteRun") -> dict[str, Any]:
        """Say how the other runs differ from this one, with intervals."""
        return self._connection.call("GET", "/comparison", run=[r.id for r in (self, *others)])

    def _repr_html_(self) -> str:
        rows = [(key, f"{value:.3f}") for key, value in self.metrics.items() if value is not None]
        return html_table(self.name, ["Metric", "Value"], rows or [("state", self.job["state"])])


class RemoteDataset(Resource):
    """A dataset has `name`, `kind` and its `current` version."""

    route = "datasets"

    def run(
        self,
        preset: str = "",
        settings: Mapping[str, Any] | None = None,
        *,
        name: str = "",
        seed: int = 0,
        wait: bool = True,
        **more_settings: Any,
    ) -> RemoteRun:
        """Launch a run, by default of the first preset, and wait for it unless told not to."""
        changes = {**(settings or {}), **more_settings}
        texts = {
            k: ",".join(map(str, v)) for k, v in changes.items() if isinstance(v, list | tuple)
        }
        body = {"preset": preset, "settings": changes | texts, "name": name, "seed": seed}
        run = RemoteRun(self._connection, self._connection.call("POST", f"{self._path}/runs", body))
        return run.wait() if wait else run

    def runs(self) -> list[RemoteRun]:
        listed = self._connection.items(f"{self._path}/runs")
        return [RemoteRun(self._connection, fields) for fields in listed]

    def add(self, path: PathLike, **choices: Any) -> Self:
        """Upload more photos, scans or labels to it."""
        _import(self._connection, self.project_id, path, choices, self.id)
        return self.refresh()

    def problems(self) -> Iterator[dict[str, str]]:
        """Yield the `path` and `reason` of all that its imports left out."""
        return self._connection.items(f"{self._path}/problems")

    def export(self, file: PathLike, format: str = "csv", **options: Any) -> Path:
        """Download its labels."""
        target = Path(file).expanduser()
        return self._connection.download(f"{self._path}/export", target, format=format, **options)


class Client:
    """A client drives a Labelpond server with a user's API token.

    Its objects cover uploads, runs and results. `call`, `items` and `download` reach every other
    route that the server describes at `/api/docs`.

    Parameters
    ----------
    url : str
        The server's address, such as "http://127.0.0.1:8000".
    token : str
        One made under "API tokens" in the account's menu.
    project : str or int, optional
        The name or id of the project to work in. It is needed only if the user has several.
    progress : bool
        Whether a terminal or notebook shows progress bars.

    Examples
    --------
    >>> import labelpond
    >>> run = labelpond.Client(url, token).upload("photos.zip").run("patsi-cedd")
    >>> run.metrics["map"] > 0.5
    True
    """

    def __init__(
        self, url: str, token: str, project: str | int | None = None, *, progress: bool = True
    ) -> None:
        self._connection, self._project = Connection(url, token, progress), project
        self.call, self.items = self._connection.call, self._connection.items

    def __repr__(self) -> str:
        return f"<Client of {self._connection.url}>"

    def upload(self, path: PathLike, **choices: Any) -> RemoteDataset:
        """Import an archive, folder or file as a new dataset, and wait for it.

        After an interruption, the same call goes on from the last byte that arrived. `choices`
        are those of the import's preview, such as `name` and `test_share`.
        """
        return self.dataset(_import(self._connection, self._project_id(), path, choices))

    def datasets(self) -> list[RemoteDataset]:
        listed = self.call("GET", f"/projects/{self._project_id()}/datasets")
        return [RemoteDataset(self._connection, fields) for fields in listed]

    def dataset(self, dataset_id: int) -> RemoteDataset:
        return RemoteDataset(self._connection, self.call("GET", f"/datasets/{dataset_id}"))

    def run(self, run_id: int) -> RemoteRun:
        return RemoteRun(self._connection, self.call("GET", f"/runs/{run_id}"))

    def download(self, path: str, file: PathLike, **query: Any) -> Path:
        return self._connection.download(path, Path(file).expanduser(), **query)

    def _project_id(self) -> int:
        projects = self.call("GET", "/projects")
        if not projects and self._project is None:
            return self.call("POST", "/projects", {"name": FIRST_PROJECT})["id"]
        chosen = [each for each in projects if self._project in (None, each["id"], each["name"])]
        if len(chosen) != 1:
            known = ", ".join(f"{each['name']!r} ({each['id']})" for each in projects) or "none"
            raise InputError(f"Choose one project by its name or id, with `project=`: {known}.")
        return chosen[0]["id"]


def _import(
    connection: Connection,
    project_id: int,
    path: PathLike,
    choices: Mapping[str, Any],
    dataset_id: int | None = None,
) -> int:
    """Upload and import with no preview, and return the dataset's id."""
    options = {"choices": {**choices, "preview": False}, "dataset_id": dataset_id}
    route = f"/imports/{send(connection, project_id, existing(path), options)}"
    try:
        connection.wait_for(connection.call("GET", route)["job"]["id"])
    except InputError as error:  # only the sender is told the reason, which may name a file
        raise type(error)(connection.call("GET", route)["failure"] or str(error)) from None
    return connection.call("GET", route)["dataset_id"]
