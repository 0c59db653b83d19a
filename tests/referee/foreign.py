"""Finds what does not belong on a page."""

import re

TECHNICAL = re.compile(
    r"--[a-z][-a-z]*|`[^`]*`|\bmoose (?:judge|live|review|replay|join|check|set|tournament|print|report)\b"
    r"|\bt\d+\b|(?<![\w/])/[\w.-]+/[\w./-]*|\w+\.(?:jsonl?|mooseset|toml)\b|\bterminal\b|\bтермінал\w*"
)
# Names of products, keys and formats, which Ukrainian writes in Latin letters too.
NAMES = re.compile(
    r"\b(?:Wi-Fi|QR|Windows|macOS|Python|Android|iPhone|Chrome|Safari|Excel|OpenSkill|Shift|VPN|USB|IP|RTSP|HTTP"
    r"|PDF|CSV|JSON|UTF|MP4|zip|xlsx|ods|Letter|OBS|Eng)\b"
)


def foreign_words(text, language):
    """Flags, commands, paths and tokens' ids, and in Ukrainian also English."""
    english = re.findall(r"[A-Za-z]{2,}", NAMES.sub("", text)) if language == "uk" else []
    return TECHNICAL.findall(text) + english
