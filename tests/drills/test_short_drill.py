import shutil
import tempfile
from pathlib import Path

import pytest

from tests.drills.cluster import Team, postgres_programs
from tests.drills.drill import Drill
from tests.drills.faults import faults_for


def test_the_team_deployment_survives_one_of_each_fault():
    if not (postgres_programs() and shutil.which("redis-server")):
        pytest.skip("needs PostgreSQL's and Redis's programs")
    with tempfile.TemporaryDirectory(prefix="labelpond-drill-") as name:
        Path(name).chmod(0o711)  # PostgreSQL may run as another user
        with Team(Path(name)) as cluster:
            try:
                drill = Drill(cluster, seed=0)
                kinds = faults_for(cluster)
                drill.endure(kinds, len(kinds))
                drill.check_aftermath()
            finally:
                print(Path(cluster.log.name).read_text())  # shown if the test fails
    assert drill.injected.total() == 11
