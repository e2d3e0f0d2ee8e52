import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from django.db import connection

from labelpond.errors import InputError
from labelpond_web.operations.audit import audit
from labelpond_web.operations.database import check_owns_store, claim_store


def labelpond(home, *arguments):
    variables = os.environ | {"LABELPOND_HOME": str(home)}
    variables.pop("DJANGO_SETTINGS_MODULE")
    command = [Path(sys.executable).with_name("labelpond"), *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)


def test_a_server_with_a_new_database_leaves_the_stored_files_alone(photos, home):
    assert "belong to another database" in labelpond(home, "serve", "--port", "0").stderr
    assert audit().is_clean


def test_only_the_database_that_claimed_the_files_may_use_them(photos):
    check_owns_store()
    claim_store()
    check_owns_store()
    with patch.dict(connection.settings_dict, NAME="other"), pytest.raises(InputError):
        check_owns_store()


def test_a_command_explains_that_there_is_no_installation_yet(home):
    assert "Start `labelpond serve` once first." in labelpond(home, "audit").stderr
