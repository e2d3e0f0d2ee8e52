"""`make drills`: faults injected into real processes, on both deployments."""

import argparse
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from tests.drills import mishaps
from tests.drills.cluster import Embedded, Team
from tests.drills.drill import Drill
from tests.drills.faults import faults_for

DEPLOYMENTS = {"embedded": Embedded, "team": Team}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--faults", type=int, default=148, help="on each deployment")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--only", choices=DEPLOYMENTS)
parser.add_argument("--kind", default="", help="only the faults whose names match this pattern")
options = parser.parse_args()

for name in [options.only] if options.only else DEPLOYMENTS:
    folder = Path(tempfile.mkdtemp(prefix="labelpond-drill-"))
    folder.chmod(0o711)  # PostgreSQL may run as another user
    print(f"The {name} deployment logs to {folder / 'log'}, which stays if it fails.", flush=True)
    cluster = DEPLOYMENTS[name](folder)
    cluster.mount_small_disk()
    with cluster:
        drill = Drill(cluster, options.seed)
        mishaps.prepare(drill)
        kinds = [*faults_for(cluster), *mishaps.MISHAPS]
        drill.endure(
            [kind for kind in kinds if re.search(options.kind, kind.__name__)], options.faults
        )
        drill.exhaust_memory()
        drill.check_aftermath()
        drill.check_backup()
        drill.put_back_an_older_database()
    shutil.rmtree(folder)
    print(f"Passed: {drill.injected.total()} faults during {drill.rounds} imports and runs.")
    for what, times in drill.injected.items():
        took = f", in {drill.seconds[what]:.0f} s" if what in drill.seconds else ""
        print(f"  Injected {times} times{took}: {what}")
    for what, times in Counter(drill.user.retried).items():
        print(f"  Retried {times} times: {what}")
    print(f"  Kept all {len(drill.comments)} comments and {len(drill.verdicts)} verdicts.")
