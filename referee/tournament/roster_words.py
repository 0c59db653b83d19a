"""Telling a roster's headings, titles and totals from its names, in English, Ukrainian and Russian.

Each test asks what kinds of word a cell is made of, so that it also holds for wordings not listed here.
"""

import re
from typing import Literal

from referee.tournament.names import name_key

Heading = Literal["whole", "first", "last", "person", "nickname"]


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns.split()))


_NAME = _any_of("names? ім'?я імені імена имя имени имена")
_FIRST = _any_of("first given christian firstname forename")
_LAST = _any_of("last family lastname surnames? прізвищ[еа] фамили[яи]")
_WHOLE = _any_of("full fullname playername піб піп фио повне полное звати звуть зовут")
_PERSON = _any_of(
    """players? participants? attendees? entrants? competitors? contestants? members? guests? persons? people
    registrants? invitees? students? pupils? child children kids? who
    грав(?:ець|ц\\w+|чин\\w+) учасни[кц]\\w* уч(?:ень|ні|ня|нів|ениц\\w+) студент(?:и|а|ів|ка|ки)?
    дитин[аи] діти дітей особ[аи] осіб людей люд(?:ин[аи]|и) чол чоловік[аи]? хто
    игрок\\w* участни[кц]\\w* человека?"""
)
_NICKNAME = _any_of("nick nicknames? нік нікнейм псевдонім")
_FILLER = _any_of(
    """a an the of and or for in on is are what what's your you please enter type write here all our s
    middle patronymic initials registered confirmed preferred display as it should appear badge
    coming playing attending
    і й та або и или по батькові отчество ваше ваші ваш твоє своє як вас тебе как вкажіть введіть напишіть
    ініціали инициалы будь ласка на для у в усі всі наші зареєстрован\\w+"""
)
# Words for other things that have names, whose columns hold no players.
_OTHER = _any_of(
    """teams? clubs? schools? city town country company organi[sz]ation groups? class file user event
    parents? mother father guardians? coach teacher captain contact emergency e?mail phone
    id number no age count
    команд\\w* клуб\\w* школ\\w* міст[оа] груп\\w* клас\\w* батьків батька матері тренер\\w* вчител\\w*
    керівник\\w* капітан\\w* телефон\\w* пошта номер вік кількість назва"""
)
_LIST = _any_of("lists? roster register registrations? signups? список списки перелік реєстраці[яї] склад")
_EVENT = _any_of(
    """cup tournament championships? league contest competition festival games? night moose open
    (?:mon|tues|wednes|thurs|fri|satur|sun)day (?:19|20)\\d\\d
    куб(?:ок|ка|ку) турн[іи]р\\w* чемп[іи]онат\\w* ліг[аи] змаганн?\\w* першість фестивал\\w+ гр[аи] ігри
    вечір лося тисни"""
)
_TOTAL = _any_of(
    "total totals count sum altogether разом усього всього загалом підсумок кількість итого всего"
)
_BESIDE_TOTAL = _any_of("number grand overall загальна загальний общее")
_LABEL = _any_of(
    """date time place venue judge referee organi[sz]er notes? signature updated source
    дата час місце суддя організатор\\w* примітк[аи] підпис відповідальн\\w+ секретар"""
)
_SECTION = re.compile(r"(?:group|table|група|стіл|группа) (?:\d+|\w)|reserves?|waiting list|резерв|запасні")
_COMMENT = re.compile(r'# .*|```\w*|[-–—=_*]+|"?sep=.?"?[;,\t]*', re.IGNORECASE)
_FIGURES = re.compile(r"[\d\W]*|\S+@\S+\.\S+|https?://\S+")
_DATE_OR_PHONE = re.compile(r"(?:\W*\d){6,}\W*|\S+@\S+\.\S+|https?://\S+")


def heading_of(cell: str, among_columns: bool = False) -> Heading | None:
    """What a column with this heading holds. Beside other headings, unknown words are allowed in it."""
    words = _words(re.sub(r"\(.*\)|^\d+[.)]", " ", cell))
    known = (_NAME, _FIRST, _LAST, _WHOLE, _PERSON, _NICKNAME, _FILLER)
    if words == ["middle", "name"] or _has(words, _OTHER) or any(word.isdigit() for word in words):
        return None
    is_plain = _only(words, *known)
    if not (is_plain or among_columns or cell.rstrip(" *").endswith("?")):
        return None
    first, last, name = _has(words, _FIRST), _has(words, _LAST), _has(words, _NAME)
    # "Last name" is one thing, and "name and surname" two.
    if _has(words, _WHOLE) or (last and (first or (name and not {"last", "family"} & set(words)))):
        return "whole"
    if last and (is_plain or name):
        return "last"
    if name or (first and is_plain):
        return "first"
    if is_plain and _has(words, _NICKNAME):
        return "nickname"
    return "person" if is_plain and _has(words, _PERSON) else None


def says_name(cell: str, among_columns: bool = False) -> bool:
    """Whether a heading says "name", and not only "player"."""
    return heading_of(cell, among_columns) in ("whole", "first", "last")


def is_total(text: str) -> bool:
    """As in "Total: 13", "Всього 13 душ", "13 players"; but not "Total Recall" or "Player 13"."""
    words = [word for word in _words(text) if not (word.isdigit() or _BESIDE_TOTAL.fullmatch(word))]
    if _has(words[:1], _TOTAL) and (re.search(r"[^\W\d].*\d", text) or _has(words, _PERSON)):
        return True
    counts = _has(words, _TOTAL) or (_has(words, _PERSON) and re.search(r"^\d+ |:\s*\d+$", text) is not None)
    return counts and _only(words, _TOTAL, _PERSON, _FILLER)


def is_caption(text: str) -> bool:
    """What cannot be a name wherever it stands: "List of players", "Reserves:", "Judge: Ann Lee"."""
    words, (label, colon, _) = _words(text), text.partition(":")
    is_list = _has(words, _LIST) and (_has(words, _PERSON) or _only(words, _LIST, _FILLER, _EVENT))
    is_labelled = bool(colon) and len(_words(label)) <= 3 and _has(_words(label), _LABEL)
    return is_list or is_labelled or text.endswith(":") or _SECTION.fullmatch(" ".join(words)) is not None


def names_an_event(text: str) -> bool:
    """A likely title, if it stands above the list."""
    words = _words(text)
    is_of_people = _has(words, _PERSON) and len(words) > 2 and not words[-1].isdigit()
    return _has(words, _EVENT) or _has(words, _LIST) or is_of_people


def is_comment(text: str) -> bool:
    """Also the rules and fences of a pasted list, and Excel's `sep=` line."""
    return _COMMENT.fullmatch(text) is not None


def is_figures(cell: str) -> bool:
    """Numbers, dates, telephones and addresses, whose column holds no names."""
    return _FIGURES.fullmatch(cell) is not None


def is_date_or_contact(text: str) -> bool:
    return _DATE_OR_PHONE.fullmatch(text) is not None


def _words(text: str) -> list[str]:
    joined = re.sub(r"\bп\W+і\W+[бп]\b|\bф\W+и\W+о\b", "піб", name_key(text))
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", re.sub(r"(?<!what)'s\b", "", joined))


def _has(words: list[str], kind: re.Pattern[str]) -> bool:
    return any(kind.fullmatch(word) for word in words)


def _only(words: list[str], *kinds: re.Pattern[str]) -> bool:
    return all(any(kind.fullmatch(word) for kind in kinds) for word in words)
