import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.drills.cluster import MAKE_OWNER
from tests.servers import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    hosts = {"LABELPOND_ALLOWED_HOSTS": "one.example.org, two.example.org"}
    with serving(tmp_path_factory.mktemp("serve"), hosts) as server:
        yield server


def test_it_answers_to_the_listed_host_names_alone(server):
    def ask(host):
        return urlopen(Request(f"{server.url}/healthz", headers={"Host": host})).read()

    assert ask("two.example.org") == b"ok"
    with pytest.raises(HTTPError, match="400"):
        ask("three.example.org")


def test_a_reset_link_leads_to_the_port_in_use(server):
    variables = os.environ | {"LABELPOND_HOME": str(server.home)}
    variables.pop("DJANGO_SETTINGS_MODULE")
    subprocess.check_output([sys.executable, "-c", MAKE_OWNER], env=variables)
    command = [Path(sys.executable).with_name("labelpond"), "reset-password", "owner"]
    assert subprocess.check_output(command, env=variables, text=True).startswith(server.url)


def test_after_a_clean_stop_the_database_is_whole_in_its_file(server, tmp_path):
    """It stops the server, so it comes last."""
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0
    with closing(sqlite3.connect(shutil.copy(server.home / "labelpond.sqlite3", tmp_path))) as copy:
        [(shared,)] = copy.execute("SELECT id FROM operations_installation")
    assert shared == (server.home / "installation-id").read_text()
