"""The launchers of Windows and macOS, with stand-ins for those systems."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ACCESS_VIOLATION = -1073741819


def cmd_takes(condition, code):
    """As cmd.exe does. Its `if errorlevel N` means N or more."""
    match condition.replace("%errorlevel%", str(code)).split():
        case ["not", *rest]:
            return not cmd_takes(" ".join(rest), code)
        case ["errorlevel", least]:
            return code >= int(least)
        case [left, operator, right]:
            return {"equ": left == right, "neq": left != right}[operator]


def test_windows_treats_a_crash_as_any_other_failure():
    script = (ROOT / "start-windows.bat").read_text("utf-8")
    conditions = re.findall(r"^if (.*errorlevel.*?) (?:goto|pause)", script, re.MULTILINE)
    assert len(conditions) == script.count("errorlevel") > 0
    for condition in conditions:
        assert cmd_takes(condition, ACCESS_VIOLATION) == cmd_takes(condition, 1) != cmd_takes(condition, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
@pytest.mark.parametrize("has_tools", [False, True])
def test_a_mac_without_developer_tools_is_told_to_cancel_before_uv_runs(tmp_path, has_tools):
    programs = {
        "uname": '[ "$1" = -s ] && echo Darwin || echo arm64',
        "sw_vers": "echo 15.1",
        "xcode-select": f"exit {0 if has_tools else 2}",
        "uv": "echo 'uv runs' >&2; exit 1",
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": str(tmp_path)}
    command = ["sh", ROOT / "start-macos.command"]
    told = subprocess.run(command, input="", capture_output=True, encoding="utf-8", env=environment).stderr
    before, ran, _ = told.partition("uv runs")
    assert ran
    assert ("choose Cancel" in before) == ("«Скасувати»" in before) == (not has_tools)
