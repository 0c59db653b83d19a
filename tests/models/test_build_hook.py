import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from models.build_hook import BUNDLE, MODEL_FILES, is_intact, write_bundle

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        archive.extractall(folder / "site")
    return folder / "site"


def files(folder):
    return {p.relative_to(folder) for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts}


def test_the_wheel_has_two_packages_with_all_their_files(unpacked):
    assert {path.name for path in unpacked.iterdir() if path.suffix != ".dist-info"} == {"referee", "vision"}
    for source, target in [("referee", "referee"), ("vision", "vision"), ("samples", "referee/_samples")]:
        assert files(ROOT / source) <= files(unpacked / target)
    assert is_intact(unpacked / BUNDLE)


def test_the_simulator_runs_from_inside_the_wheel(unpacked):
    code = "from referee._samples import pictures; print(pictures.__file__, len(pictures.names()))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=unpacked, text=True)
    assert "_samples" in printed
    assert printed.split()[-1] == "45"


def test_another_model_than_the_known_one_is_refused(tmp_path):
    with ZipFile(tmp_path / "donor.whl", "w") as donor:
        for source in MODEL_FILES.values():
            donor.writestr(source, b"something else")
    with pytest.raises(RuntimeError, match="checksum"):
        write_bundle(tmp_path / "donor.whl", tmp_path / "bundle.task")
    assert not (tmp_path / "bundle.task").exists()
