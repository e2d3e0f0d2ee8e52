"""An installation on PostgreSQL that is built in stages, and can be taken up again after any."""

import pickle
from pathlib import Path
from typing import Any

from benchmarks.scale.growth import in_installation
from benchmarks.scale.stand_ins import prepared_weights
from tests.drills.cluster import Team

# Parallel workers would spend time that no connection is charged with.
OPTIONS = "-h 127.0.0.1 -k '' -c max_parallel_workers_per_gather=0"


class StagedInstallation(Team):
    """Only the database runs. Each stage is a function of `module`, called in a new process."""

    def __init__(self, folder: Path, module: str) -> None:
        super().__init__(folder)
        self.module, self.commands = module, {}
        for each in (folder, folder.parent):
            each.chmod(0o711)  # PostgreSQL may run as another user

    def __enter__(self) -> "StagedInstallation":
        if not (self.folder / "postgres").exists():
            (self.home / "weights").symlink_to(prepared_weights())
            super().__enter__()
            self.pg_ctl("stop")
        self.pg_ctl("start", "-o", f"{OPTIONS} -p {self.postgres_port}")
        return self

    def call(self, stage: str, *arguments: object) -> Any:
        function, database = f"{self.module}:{stage}", self.variables["DATABASE_URL"]
        return in_installation(self.home, function, *arguments, database=database)

    def once(self, stage: str, *arguments: object) -> Any:
        """Give what the stage returned when it was first called."""
        result = self.folder / f"{stage}.pickle"
        if not result.exists():
            result.write_bytes(pickle.dumps(self.call(stage, *arguments)))
        return pickle.loads(result.read_bytes())
