"""What belongs to the person at this computer: their data folder, and the home page they came from."""

import os
from pathlib import Path

DATA_VARIABLE = "MOOSE_DATA"
HOME_PAGE_VARIABLE = "MOOSE_HOME_PAGE"  # set by the home page for the commands that it starts


def data_folder() -> Path:
    """Where games, tournaments and the certificate are kept. It may not exist yet."""
    from platformdirs import user_data_path

    chosen = os.environ.get(DATA_VARIABLE)
    return Path(chosen).absolute() if chosen else user_data_path("moose-referee", appauthor=False)


def home_page() -> str | None:
    """The address of the home page, if that started this process."""
    return os.environ.get(HOME_PAGE_VARIABLE)
