import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import BadInput
from referee.tournament.names import alphabetical_key, identify, parse_scores
from referee.tournament.roster import names_in, roster_lines
from referee.tournament.roster_files import LARGEST_ROSTER_BYTES
from tests.referee.tournament.workbooks import ods, xlsx

NAMES = ["Ann", "Їжак Мар'яна", "Bob Lee"]


def parse_roster(data):
    return names_in(roster_lines(data))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        "Ann\nЇжак Мар'яна\nBob Lee",
        "\n  Ann \n\nЇжак\u00a0Мар'яна\nBob  Lee\n\n",
        "Players:\n1. Ann\n2. Їжак Мар'яна\n3) Bob Lee\n",
        "```csv\nname\n---\nAnn\nЇжак Мар'яна\nBob Lee\n```\n",
        "Ann, Їжак Мар'яна, Bob Lee\n",
        "1;Ann;a@example.org\n2;Їжак Мар'яна;\n3;Bob Lee;\n",
        "name\nAnn\nЇжак Мар'яна\nBob Lee\n",
        "Spring cup, 2026\n\nNAME\nAnn\n\nЇжак Мар'яна\nBob Lee\n",
        "Players\n\nName\nAnn\nЇжак Мар'яна\nBob Lee\n",
        "Players;;\n;;\n№; NAME ;Club\n1;Ann;A, B, C\n;;\n2;Їжак Мар'яна;D\n3;Bob Lee;\nTotal;3;\n",
        'club,"Name"\n"A;\nB",Ann\n,"Їжак Мар\'яна"\nC,Bob Lee\n',
        "sep=;\nclub name;name\nA;Ann\nB;Їжак Мар'яна\nclub name;name\nC;Bob Lee\n",
        "Клуб\tІМ’Я\nА\tAnn\nБ\tЇжак Мар'яна\nВ\tBob Lee\n",
        "First name,Last name\nAnn,\nЇжак,Мар'яна\nBob,Lee\n",
        "Name,Spring cup\n\nid,name,club\n1,Ann,A\n2,Їжак Мар'яна,B\n3,Bob Lee,C\n",
    ],
)
def test_a_roster_is_read_however_it_was_saved(text, newline, encoding):
    assert parse_roster(text.replace("\n", newline).encode(encoding)) == NAMES


PEOPLE = ["Олена Коваль", "Юрій Бондар", "Bob Marsh"]


def skipped(data):
    return [(line.number, line.skipped) for line in roster_lines(data) if line.skipped]


@pytest.mark.parametrize(
    "top",
    [
        *("Список учасників", "ПІБ учасника", "Attendee", "Name and surname", "What is your name?"),
        *("Перелік гравців", "П.І.Б.", "Прізвище, ім'я, по батькові", "Як вас звати?", "Учасниці", "ФИО"),
        *("List of participants", "Player's full name *", "Entrants", "Кубок лося 2026", "Учасники турніру:"),
        *("Весняні забави\n", "Winter Masters\n", "Кубок школи\n12.05.2026\n", "Club night\nKyiv\n\nName"),
        *("Прізвище та ініціали", "Registrant", "Who's coming", "Новоріччя\n"),
    ],
)
def test_what_stands_above_the_names_is_skipped_and_told(top):
    data = "\n".join([top, *PEOPLE]).encode()
    assert parse_roster(data) == PEOPLE
    assert len(skipped(data)) == len([line for line in top.split("\n") if line])


@pytest.mark.parametrize(
    "end",
    [
        *(
            "Всього: 13 гравців",
            "Разом 3 учасники",
            "Усього учасників: 3",
            "Кількість гравців – 3",
            "3 особи",
            "Всього 14 чоловік",
            "14 чоловік",
            "Разом 3 душі",
            "Усього записалося троє учасників",
            "Total 3 heads",
            "Загальна кількість: 3",
            "Grand total 3",
        ),
        *("Total: 3 players", "3 players in total", "Головний суддя: Іван Мороз", "25.12.2026", "4."),
    ],
)
@pytest.mark.parametrize("top", ["", "ПІБ\n"])
def test_what_stands_under_the_names_is_skipped_and_told(top, end):
    data = (top + "\n".join([*PEOPLE, end])).encode()
    assert parse_roster(data) == PEOPLE
    assert roster_lines(data)[-1].text == end


@pytest.mark.parametrize(
    "form", ["{}.{}", "{} {}", "{}){}", "{} - {}", "№{} {}", "{}\t{}", "#{}. {}", "{} . {}"]
)
def test_list_numbers_are_no_part_of_a_name(form):
    lines = [form.format(number, name) for number, name in enumerate(PEOPLE, start=1)]
    assert parse_roster("\n".join(lines).encode()) == PEOPLE
    assert parse_roster("\n".join(["Наші", *lines]).encode()) == PEOPLE


def test_an_empty_line_makes_a_title_only_of_what_is_unlike_the_names():
    assert parse_roster("Зустріч друзів\n\nОлена Коваль\nЮрій Бондар".encode()) == PEOPLE[:2]
    assert parse_roster("Олена Коваль\n\nЮрій Бондар\nBob Marsh".encode()) == PEOPLE
    assert parse_roster(b"Ann\n\nBob\nCleo\nDan") == ["Ann", "Bob", "Cleo", "Dan"]


def test_a_number_stays_only_where_it_is_part_of_the_name():
    assert parse_roster(b"Ann\n50 Cent\nR2\n") == ["Ann", "50 Cent", "R2"]
    assert parse_roster("1.Олена Коваль\n3 Юрій Бондар\nBob Marsh".encode()) == PEOPLE


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("№ з/п;Прізвище, ім'я, по батькові;Місто", "1;{};Київ"),
        ("Team name,Name and surname,Age", "Owls,{},9"),
        ("Timestamp,What is your team's name?,What is your name?,Email", "2026/05/01 10:00,Owls,{},a@b.ua"),
        ("Позначка часу,ПІБ одного з батьків,Вкажіть прізвище та ім’я дитини", "01.05.2026,Іван Мороз,{}"),
        ("Ticket\tAttendee\tCity", "A1\t{}\tLviv"),
        ("Club;Name to print on the diploma", "Owls;{}"),
    ],
)
def test_the_column_of_names_is_found_by_what_its_heading_means(header, row):
    assert parse_roster("\n".join([header, *map(row.format, PEOPLE)]).encode()) == PEOPLE


@pytest.mark.parametrize(
    "names",
    [
        ["Ann", "Bob Marsh, Jr.", "Cleo"],
        ["Lee, Ann", "Marsh, Bob"],
        ["Bob Marsh, Jr."],
        ["Ann", "Bob", "Player", "Cleo", "Dan"],
        ["Ann", "Player", "Bob"],
        ["Player 1", "Player 2", "Гравець 3"],
        ["Іван Лось", "Ann Best", "Nick Carter", "Franz List"],
    ],
)
def test_a_plain_list_loses_nobody(names):
    assert parse_roster("\n".join(names).encode()) == names


def test_a_heading_in_the_middle_takes_nobody_with_it():
    assert parse_roster(data := b"Ann\nBob\nName\nCleo\n") == ["Ann", "Bob", "Cleo"]
    assert skipped(data) == [(3, "heading")]


def test_a_row_without_a_name_is_told():
    assert skipped(b"name;club\nAnn;A\n;B\nBob;C\n") == [(1, "heading"), (3, "no_name")]


@pytest.mark.parametrize("workbook", [xlsx, ods])
def test_a_workbook_is_read_from_its_sheet_of_names(workbook):
    rows = [["Кубок"], [], ["№", "ПІБ", "Місто"], *([n, name, "Київ"] for n, name in enumerate(PEOPLE, 1))]
    data = workbook({"Кошторис": [["Призи", 500]], "Гравці": [*rows, ["Всього", 3]]})
    assert parse_roster(data) == PEOPLE
    assert skipped(data) == [(1, "title"), (3, "heading"), (7, "total"), (0, "sheet")]
    assert parse_roster(workbook({"A": [["", name] for name in PEOPLE]})) == PEOPLE


def test_a_workbook_with_a_cell_in_its_far_corner_is_refused_before_it_is_loaded():
    with pytest.raises(BadInput, match="too large"):
        parse_roster(xlsx({"A": [["Ann"], ["Bob"]]}, stray="XFD1048576"))


@given(st.lists(st.sampled_from([*PEOPLE, "", "Player", "Name", "Всього: 2", "1. Ann", "Cup 2026", "---"])))
def test_every_line_is_accounted_for(typed):
    lines = roster_lines("\n".join(typed).encode())
    assert [(line.number, line.text) for line in lines] == [each for each in enumerate(typed, 1) if each[1]]


def columns_of(header, *rows):
    return "\n".join([header, *rows]).encode()


@pytest.mark.parametrize(
    "data",
    [
        columns_of("No,Name,No,Name", "1,Олена Коваль,3,Bob Marsh", "2,Юрій Бондар,4,"),
        columns_of("№;ПІБ;;№;ПІБ", "1;Олена Коваль;;2;Юрій Бондар", "Всього;3;;3;Bob Marsh"),
        columns_of("Surname,Name,Surname,Name", "Коваль,Олена,Marsh,Bob", "Бондар,Юрій"),
        xlsx({"A": [["Cup"], ["Player", "Player", "Player"], PEOPLE]}),
    ],
    ids=["commas", "with a total", "in parts", "workbook"],
)
def test_lists_side_by_side_are_all_read(data):
    assert parse_roster(data) == PEOPLE


@pytest.mark.parametrize(
    "header",
    [
        "Timestamp,Your name,Player name",
        "Timestamp,Full name,Child",
        "Timestamp,Name,Name of the one you are signing up",
        "Позначка часу,Ваше ім’я,ПІБ учасника",
    ],
)
def test_two_columns_that_could_hold_the_players_are_left_to_the_organiser(header):
    data = columns_of(header, *(f"01.05.2026,Parent {name[0]},{name}" for name in PEOPLE))
    with pytest.raises(BadInput, match=r"unclear .* B \(.*\), C \("):
        parse_roster(data)
    for choice in ("C", "c", "3", header.rpartition(",")[2]):
        assert names_in(roster_lines(data, choice)) == PEOPLE
    with pytest.raises(BadInput, match="from A to C"):
        roster_lines(data, "D")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Name,Nickname", "{0} {1},Ace {1}"),
        ("First name,Last name,Full name", "{0},{1},{0} {1}"),
        ("First name,Middle name,Last name", "{0},J.,{1}"),
        ("Name,Guests,Player name", "{0} {1},2,"),
    ],
)
def test_other_columns_about_the_same_person_leave_no_doubt(header, row):
    assert parse_roster(columns_of(header, *(row.format(*name.split()) for name in PEOPLE))) == PEOPLE


def test_chosen_columns_are_two_lists_or_two_parts_of_a_name():
    assert names_in(roster_lines(b"1;Ann;Lee\n2;Bob;Roe", "B,C")) == ["Ann", "Bob", "Lee", "Roe"]
    assert names_in(roster_lines(b"1;Ann;Lee\n2;Bob;Roe", "C+B")) == ["Lee Ann", "Roe Bob"]


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        'name\n"Ann\nBob\nCleo',
        'Dan\n"Ann\nBob',
        'name\n"Ann\nBob\nCleo "Ace" Roe\nDan',
        'name,club\nAnn,"Owls\nBob,Bats\nCleo,Cats',
        'name;club\nAnn;"\nBob;"\nCleo;Cats',
        'name,club\n"Ann,Owls',
    ],
)
def test_a_stray_quotation_mark_swallows_nobody(text, end):
    with pytest.raises(BadInput, match="Line 2 "):
        parse_roster((text + end).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
@pytest.mark.parametrize("names", [["Оля", "Dan Marsh", "Tom Hill", "Eve"], ["Ян", "Bob Lee"]])
def test_a_very_short_list_keeps_its_letters(names, encoding):
    assert parse_roster("\n".join(names).encode(encoding)) == names


def test_western_accents_are_not_taken_for_cyrillic():
    assert parse_roster("name\nJosé\nZoë Müller\n".encode("cp1252")) == ["José", "Zoë Müller"]
    assert parse_roster("José\nAnn".encode("cp1252")) == ["José", "Ann"]


def test_a_single_column_keeps_its_commas():
    assert parse_roster(b'name\nLee, Bob\n"Roe, Ann"\nA;B,\n') == ["Lee, Bob", "Roe, Ann", "A;B"]


@pytest.mark.parametrize(
    "name", ["=1+1", "@Ann", "-Bob-", "007", "🦌", "<b>Ann</b>", 'Ann "Ace" Roe', "Total Recall"]
)
@pytest.mark.parametrize("header", ["", "name\n"])
def test_no_odd_name_is_lost(name, header):
    assert parse_roster(f"{header}Cleo\n{name}\nDan\n".encode()) == ["Cleo", name, "Dan"]


def test_duplicates_are_named_with_their_lines():
    with pytest.raises(BadInput, match=r"Ann \(2, 5\), Мар’яна \(3, 6\)"):
        parse_roster("name\nAnn\nМар’яна\nBob\n ANN\nмар'яна\n".encode())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no names"),
        (b"name;club\n;;\n", "no names"),
        (b"Ann;Kyiv\nBob;Lviv\n", r"A \(Ann, Bob\), B \(Kyiv, Lviv\). Choose with --columns"),
        (b"PK\x03\x04 and so on", "workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not readable text"),
        (b"Ann\nB\x1b[2Job\n", "cannot be a name"),
        (b"Ann\n" + b"x" * 101, "cannot be a name"),
        (b"\n".join(b"p%d" % number for number in range(5001)), "at most 5000"),
        (b"x" * (LARGEST_ROSTER_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_roster_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        parse_roster(data)


@given(st.binary() | st.text('name;,"\n\t Її=#1').map(str.encode))
def test_any_file_gives_distinct_names_or_a_refusal(data):
    try:
        names = parse_roster(data)
    except BadInput as error:
        assert "\n" not in str(error)
    else:
        assert names and all(names) and len(set(names)) == len(names)


@pytest.mark.parametrize(
    "text",
    [
        "Ann=7,Bob Lee=3",
        " Ann = 7 , Bob Lee = 3, ",
        "Ann: 7; Bob Lee: 3",
        "Ann=7 Bob Lee=3",
        "Ann=07\nBob Lee=3.0\n",
    ],
)
def test_scores_are_read_however_they_were_typed(text):
    assert parse_scores(text) == [("Ann", 7), ("Bob Lee", 3)]


def test_names_in_scores_may_hold_commas_and_equals_signs():
    assert parse_scores("=1+1=7,Lee, Bob=3,=SUM(1,2)=0") == [("=1+1", 7), ("Lee, Bob", 3), ("=SUM(1,2)", 0)]


@pytest.mark.parametrize(
    "text", ["", "Ann", "Ann=", "Ann=7,Bob=x", "Ann=-1", "Ann=6.5", "Ann=77", "Ann=" + "9" * 5000]
)
def test_bad_scores_are_refused(text):
    with pytest.raises(BadInput, match="score"):
        parse_scores(text)


def test_a_name_is_found_in_any_case_and_a_typo_gets_a_hint():
    assert identify(["МАР’ЯНА", "bob  lee"], ["Мар'яна", "Bob Lee"]) == ["Мар'яна", "Bob Lee"]
    with pytest.raises(BadInput, match="Did you mean Bob Lee"):
        identify(["Bob Le"], ["Ann", "Bob Lee"])


def test_names_sort_by_the_ukrainian_alphabet():
    names = ["Élise", "Zoe", "Галя", "Ґудзь", "Дана", "Єва", "Жанна", "Іван", "Їжак", "Йосип", "Яна"]
    assert sorted(names[5:] + names[:5], key=alphabetical_key) == names
