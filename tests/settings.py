"""Django settings for tests, which never see a real installation's folder, database or broker."""

import atexit
import os
import shutil
import tempfile

os.environ["LABELPOND_HOME"] = tempfile.mkdtemp(prefix="labelpond-tests-")
atexit.register(shutil.rmtree, os.environ["LABELPOND_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "LABELPOND_URL"):
    os.environ.pop(name, None)

from labelpond_web.settings import *  # noqa: E402, F403
from labelpond_web.settings import DATABASES, HOME, dj_database_url  # noqa: E402

if os.environ.get("LABELPOND_TEST_ON_POSTGRES"):
    DATABASES["default"] = dj_database_url.parse(
        os.environ["LABELPOND_TEST_POSTGRES"] + "/postgres"
    )
    DATABASES["default"]["TEST"] = {"NAME": f"test_{os.getpid()}"}
else:
    # A file, because heartbeats come from a second connection.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
