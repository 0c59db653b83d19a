"""The tournament as a static site: plain files in both languages, with no keys and no history."""

import zipfile
from collections.abc import Iterator
from functools import partial
from importlib import resources
from pathlib import Path
from typing import IO

from referee.errors import BadInput, cannot_save
from referee.languages import LANGUAGES, Language
from referee.tournament.replays import record_file, replay_page
from referee.tournament.sheets import standings_csv
from referee.tournament.store import Store
from referee.tournament.views import SITE, View

# Lists what an export wrote, so that the next one replaces those files and no others.
EXPORT_LISTING = ".moose-export"
STATIC_FILES = (
    ("referee.web", "base.css"),
    ("referee.web", "moose.svg"),
    ("referee.tournament", "tournament.css"),
    ("referee.tournament", "find.js"),
)


def site_files(store: Store) -> Iterator[tuple[str, bytes]]:
    view = View(store.read())
    for package, name in STATIC_FILES:
        yield f"static/{name}", (resources.files(package) / "static" / name).read_bytes()
    for language in LANGUAGES:
        yield from _pages(view, language)
    yield "standings.csv", standings_csv(view.standings)
    yield "standings.json", view.as_json().encode()
    for table in view.tournament.tables():
        if (entry := table.entry) and entry.has_record:
            page = replay_page(store, view.tournament, table, entry, f"round-{table.round}.html")
            yield f"replay-{entry.id}.html", "".join(page).encode()
            yield f"record-{entry.id}.jsonl", record_file(store, entry)


def export(store: Store, folder: Path) -> Path:
    """Returns the front page. A folder that holds anything but an earlier export is left alone."""
    store.revision()  # a bad file is found before the folder is touched
    try:
        earlier = _earlier_export(folder)
        (folder / "static").mkdir(parents=True, exist_ok=True)
        written = set()
        with (folder / EXPORT_LISTING).open("a", encoding="utf-8") as manifest:
            for name, content in site_files(store):
                manifest.write("" if name in earlier else f"{name}\n")
                (folder / name).write_bytes(content)
                written.add(name)
        for stale in (file for file in folder.iterdir() if file.name in earlier - written):
            stale.unlink()
    except OSError as error:
        raise cannot_save(folder, error) from None
    return folder / "index.html"


def export_zip(store: Store, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in site_files(store):
            archive.writestr(name, content)


def _earlier_export(folder: Path) -> set[str]:
    if (folder / EXPORT_LISTING).is_file():
        return set((folder / EXPORT_LISTING).read_text(encoding="utf-8", errors="replace").splitlines())
    if folder.exists() and (
        not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())
    ):
        raise BadInput("site_folder_used", folder=folder)
    return set()


def _pages(view: View, language: Language) -> Iterator[tuple[str, bytes]]:
    context = view.context(language, partial(_file_name, language=language), served=False)
    for name, (template, own) in view.pages.items():
        twins = {code: _file_name(name, code) for code in LANGUAGES}
        html = SITE.render(template, language, root="", here=name, twins=twins, **context, **own)
        yield twins[language], html.encode()


def _file_name(page: str, language: Language) -> str:
    is_shared = page.startswith("replay-")  # a replay holds both languages
    return f"{page}.html" if language == "en" or is_shared else f"{page}.{language}.html"
