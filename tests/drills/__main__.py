"""`make drills`: faults injected into real processes, on both deployments."""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from tests.drills.cluster import Embedded, Team
from tests.drills.drill import Drill

DEPLOYMENTS = {"embedded": Embedded, "team": Team}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--faults", type=int, default=55, help="on each deployment")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--only", choices=DEPLOYMENTS)
options = parser.parse_args()

for name in [options.only] if options.only else DEPLOYMENTS:
    folder = Path(tempfile.mkdtemp(prefix="labelpond-drill-"))
    folder.chmod(0o711)  # PostgreSQL may run as another user
    print(f"The {name} deployment logs to {folder / 'log'}, which stays if it fails.", flush=True)
    cluster = DEPLOYMENTS[name](folder)
    cluster.mount_small_disk()
    with cluster:
        drill = Drill(cluster, options.seed)
        drill.endure(options.faults)
        drill.exhaust_memory()
        drill.check_aftermath()
        drill.check_backup()
    shutil.rmtree(folder)
    print(f"Passed: {drill.injected.total()} faults during {drill.rounds} imports and runs.")
    for title, counts in (("Injected", drill.injected), ("Retried", Counter(drill.user.retried))):
        print(*(f"  {title} {times} times: {what}" for what, times in counts.items()), sep="\n")
    print(f"  Kept all {len(drill.comments)} comments and {len(drill.verdicts)} verdicts.")
