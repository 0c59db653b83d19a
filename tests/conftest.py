import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["WAKEPY_FAKE_SUCCESS"] = "1"  # tests leave the desktop's power settings alone

# Seeded, and with no limit on time, so that property tests pass or fail alike on every computer.
settings.register_profile(
    "steady", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")

# As the `moose` command does: more threads only get in each other's way on pictures this small.
for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(pool, "1")


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_own_data(tmp_path_factory):
    os.environ["MOOSE_DATA"] = str(tmp_path_factory.mktemp("data"))
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("share"))  # which holds the bin


@pytest.fixture(autouse=True)
def _nothing_remembered_from_other_tests():
    yield
    for folder in ("sets", "voices"):
        shutil.rmtree(Path(os.environ["MOOSE_DATA"], folder), ignore_errors=True)
    Path(os.environ["MOOSE_DATA"], "house-rules.json").unlink(missing_ok=True)
