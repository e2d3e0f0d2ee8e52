import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("LABELPOND_TEST_DATA"):
        pytest.skip("needs real data: set LABELPOND_TEST_DATA")
    return Path(os.environ["LABELPOND_TEST_DATA"])
