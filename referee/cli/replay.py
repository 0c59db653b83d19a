"""`moose replay`, `moose report` and `moose join`."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from referee.cli import flags
from referee.cli.judge import OVERLAY_SUFFIXES, check_output
from referee.console import tell
from referee.errors import BadInput, quoted
from referee.folder import PAGE, PICTURE_SUFFIXES, record_in
from referee.languages import LANGUAGES, Language
from referee.record.events import FixGame, Record

Film = Annotated[
    Path | None, typer.Option("--video", metavar="OUT.mp4", help="Write the game with its rulings drawn on.")
]
Highlights = Annotated[
    Path | None,
    typer.Option("--highlights", metavar="OUT.mp4", help="Write its best moments: a minute at most."),
]
Finish = Annotated[
    Path | None,
    typer.Option(
        "--finish",
        metavar="OUT.mp4|OUT.jpg",
        help="Write the photo finish of --round, as a clip or a picture.",
    ),
]
RoundNumber = Annotated[int | None, typer.Option("--round", metavar="N", help="The round, counted from 1.")]
Token = Annotated[
    str | None,
    typer.Option("--token", metavar="TOKEN", help="Which race of that round. By default the closest."),
]
Lang = Annotated[
    str, typer.Option("--lang", metavar="en|uk", help="The language of the videos and pictures.")
]


def register(app: typer.Typer) -> None:
    app.command()(replay)
    app.command()(report)
    app.command()(join)


def replay(
    record: flags.Record,
    as_json: flags.Json = False,
    page: Annotated[
        bool, typer.Option("--page", help="Also write the replay page anew, beside the record.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write the replay page there.")
    ] = None,
    no_moose_rule: flags.NoMooseRule = False,
    any_fingers: flags.AnyFingers = False,
    strict: flags.Strict = False,
    video: Film = None,
    highlights: Highlights = None,
    finish: Finish = None,
    number: RoundNumber = None,
    token: Token = None,
    lang: Lang = "en",
) -> None:
    """Rule again on a saved game record, and write its page or its videos."""
    from referee.cli.terminal import print_account, tell_warnings
    from referee.record.reading import read_record
    from referee.result import result_json
    from referee.rules.game import rule

    record, language = record_in(record), language_named(lang)
    played = read_record(record)
    saved = _under_house_rules(played, no_moose_rule, any_fingers, strict)
    if (finish is None) != (number is None) or (token and not finish):
        raise BadInput("finish_without_round")
    _check_films(record, played, {"--video": video, "--highlights": highlights, "--finish": finish})
    if page or out:
        from referee.replay.page import write_replay

        tell(f"Replay: {write_replay(record, _page_path(record, out, played, saved), saved)}")
    if video or highlights or finish:
        from referee.cli.terminal import progress_bar
        from referee.drawing import sharing

        if finish and number is not None:
            sharing.write_finish(record, saved, finish, number, token, language)
            tell(f"Photo finish: {finish}")
        for title, path, write in (
            ("Highlights", highlights, sharing.write_highlights),
            ("Video", video, sharing.write_video),
        ):
            if path:
                with progress_bar(f"Writing the {title.lower()}") as advance:
                    write(record, saved, path, language, advance)
                tell(f"{title}: {path}")
    if as_json:
        flags.print_json(result_json(rule(saved)))
    else:
        print_account(saved)
    tell_warnings(saved)


def report(
    record: flags.Record,
    number: Annotated[int, typer.Option("--round", metavar="N", help="The round that was called wrongly.")],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE.zip", help="By default moose-report-round-N.zip.")
    ] = None,
    note: Annotated[str, typer.Option("--note", metavar="TEXT", help="What really happened.")] = "",
    as_json: flags.Json = False,
) -> None:
    """Write a zip that reproduces one round's ruling, to send with a bug report."""
    from referee.cli.terminal import progress_bar
    from referee.reports.archive import CONTENTS
    from referee.seeing.reporting import write_report
    from referee.words import phrase

    record, out = record_in(record), out or Path(f"moose-report-round-{number}.zip")
    check_output(out, "--out", (".zip",))
    with progress_bar("Checking the clip") as advance:
        written = write_report(record, number, out, note, advance)
    manifest, size_bytes = written.manifest, out.stat().st_size
    if as_json:
        facts = {"reproduced": manifest.reproduced, "has_right_answer": manifest.right_answer is not None}
        flags.print_json(
            {"file": str(out), "bytes": size_bytes, "files": CONTENTS, "clip_s": round(written.length_s, 1)}
            | facts
        )
        return
    tell(f"Report: {out} ({size_bytes / 1e6:.1f} MB, {written.length_s:.0f} s of video). It holds:")
    for name in CONTENTS:
        print(f"  {name:16} {phrase('report_' + name.partition('.')[0])}")
    remarks = {
        "not_reproduced": not manifest.reproduced,
        "no_answer": manifest.right_answer is None,
        "send": True,
    }
    for remark in (remark for remark, applies in remarks.items() if applies):
        print(phrase(f"report_{remark}"))


def join(record: flags.Record) -> None:
    """Let a later game, such as game-2, go on from the score of the unwon game before it."""
    from referee.cli.terminal import print_account
    from referee.joining import join_to_previous

    print_account(join_to_previous(record_in(record)))


def language_named(text: str) -> Language:
    code = {"ua": "uk"}.get(typed := text.strip().lower()[:2], typed)
    for language in LANGUAGES:
        if language == code:
            return language
    raise BadInput("flag_language", text=quoted(text))


def _check_films(record_path: Path, record: Record, outputs: dict[str, Path | None]) -> None:
    from referee.record.clips import Clips

    paths = {flag: path for flag, path in outputs.items() if path}
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise BadInput("flags_same_file", flags=" and ".join(paths))
    clips = Clips(record_path, record.game.id)
    for flag, path in paths.items():
        pictures = PICTURE_SUFFIXES if flag == "--finish" else ()
        check_output(path, flag, (*OVERLAY_SUFFIXES, *pictures), [file for file, _ in clips.originals()])
        if path.resolve().parent == clips.video(1).resolve().parent:
            raise BadInput("flag_among_evidence", flag=flag)


def _page_path(record_path: Path, out: Path | None, played: Record, shown: Record) -> Path:
    """A variant that was not played never takes the place of a game's own page."""
    from referee.folder import RECORD
    from referee.replay.page import page_beside
    from referee.rules.game import rule

    path = out / PAGE if out else page_beside(record_path)
    one, other = rule(shown).game, rule(played).game
    changed = {
        "no-moose-rule": one.moose_rule != other.moose_rule,
        "any-fingers": one.any_fingers != other.any_fingers,
        "strict": one.strict != other.strict,
    }
    is_a_games_page = (
        out is None or (out / RECORD).exists() or path.resolve() == page_beside(record_path).resolve()
    )
    variant = "".join(f"-{name}" for name, differs in changed.items() if differs and is_a_games_page)
    return path.with_stem(path.stem + variant)


def _under_house_rules(record: Record, no_moose_rule: bool, any_fingers: bool, strict: bool) -> Record:
    """The flags outrank the game line, and any correction of it."""
    chosen = {"moose_rule": False} if no_moose_rule else {}
    chosen |= {rule: True for rule, is_on in (("any_fingers", any_fingers), ("strict", strict)) if is_on}
    events = (replace(line, **chosen) if isinstance(line, FixGame) else line for line in record.events)
    return replace(record, game=replace(record.game, **chosen), events=tuple(events))
