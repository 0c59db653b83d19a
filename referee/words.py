"""Rulings and their reasons as sentences, in English and Ukrainian.

A name's gender and case are not known, so the Ukrainian keeps names in the nominative and verbs in
the present.
"""

from typing import Literal

from msgspec.structs import asdict

from referee.record.events import CatchUp, Correction, FixCard, FixForm, Notice, Ruling
from referee.rules.outcome import Amendment, Call, Flag, JudgedPress, Misplaced, Penalty

Language = Literal["en", "uk"]
LANGUAGES: tuple[Language, ...] = ("en", "uk")
Part = Call | Penalty | Flag | Amendment | Misplaced | JudgedPress | Notice

PHRASES: dict[str, tuple[str, str]] = {
    "and": (" and ", " і "),
    "middle": ("the middle", "центр"),
    "left": ("left hand", "ліва рука"),
    "right": ("right hand", "права рука"),
    # What a call does, and why.
    "won": ("{player} wins {token}", "{player} забирає {token}"),
    "stolen": ("{player} steals {token} from {owner}", "{owner} втрачає {token}, {player} перехоплює"),
    "defended": ("{player} defends {token}", "{player} захищає {token}"),
    "safe": ("{player} is first on the Moose and safe", "{player} тисне Лося раніше за всіх і не платить"),
    "stays": ("{token} stays where it was", "{token} лишається на місці"),
    "tied_safe": ("{tied} are safe on the Moose for now", "{tied} поки не платять за Лося"),
    "none_safe": ("Nobody is safe on the Moose", "За Лося платять усі"),
    "alone": (".", "."),
    "first": (", {gap} ms ahead of {rival}.", ": на {gap} мс раніше, ніж {rival}."),
    "too_close": (
        ": too close to call between {tied}. A person must rule.",
        ": {tied} тиснуть майже одночасно. Потрібне рішення людини.",
    ),
    "ruled": (", by a person's ruling.", " за рішенням людини."),
    "settled": (", as {tied} settled it themselves.", ": {tied} домовилися самі."),
    # Penalties.
    "moose_late": (
        "{player} is late on the Moose, which costs {fine} token",
        "{player} не встигає на Лося: штраф {fine} жетон",
    ),
    "moose_missed": (
        "{player} does not press the Moose on the card, which costs {fine} token",
        "{player} не тисне Лося, який є на картці: штраф {fine} жетон",
    ),
    "false_moose": (
        "{player} presses the Moose when the card does not show it, which costs {fine} tokens",
        "{player} тисне Лося, якого немає на картці: штраф {fine} жетони",
    ),
    "nothing_to_pay": (", but has none from earlier rounds.", ", але жетонів із попередніх раундів немає."),
    "paid": (", and returns {paid}.", ", повертає {paid}."),
    "unpaid": (", and has {due} to return.", ", треба повернути: {due}."),
    # Flags.
    "flag.bad_form": (
        "{player} presses {tokens} without the three fingers, so that press is void.",
        "{player} тисне {tokens} не трьома пальцями, тож це натискання не рахується.",
    ),
    "flag.false_moose": (
        "{player} presses the Moose when the card does not show it.",
        "{player} тисне Лося, якого немає на картці.",
    ),
    "flag.false_start": (
        "{player} has a hand out over the tokens as the card shows.",
        "{player} тримає руку над жетонами, коли відкривається картка.",
    ),
    "flag.lifted": (
        "{player} lifts a hand from {tokens} before the round closes; its first press stands.",
        "{player} знімає руку з {tokens} до кінця раунду; рахується перше натискання.",
    ),
    "flag.moose_missed": ("{player} does not press the Moose.", "{player} не тисне Лося."),
    "flag.moose_moved": (
        "The Moose is moved, but must stay in its place.",
        "Лося зрушено, а він має лишатися на місці.",
    ),
    "flag.peeked": ("{player} turns the card toward themselves.", "{player} відкриває картку до себе."),
    "flag.unpaid_penalty": (
        "{player} has not paid by the next card, so {tokens} counts as returned.",
        "{player} не сплачує штраф до наступної картки, тож повернутим вважається: {tokens}.",
    ),
    "flag.wrong_leader": (
        "{player} turns the card out of turn; the lead passes on from there.",
        "{player} відкриває картку не у свою чергу; далі черга йде звідти.",
    ),
    "flag.wrong_take": (
        "{player} takes {tokens} without winning it; the score follows the ruling.",
        "{player} бере {tokens} без виграшу; рахунок іде за рішенням судді.",
    ),
    # The flags' short names.
    "name.bad_form": ("bad form", "не три пальці"),
    "name.false_moose": ("false Moose", "хибний Лось"),
    "name.false_start": ("false start", "фальстарт"),
    "name.lifted": ("lifted", "рука знята"),
    "name.moose_missed": ("Moose missed", "Лося пропущено"),
    "name.moose_moved": ("Moose moved", "Лося зрушено"),
    "name.peeked": ("peeked", "підглядання"),
    "name.unpaid_penalty": ("unpaid penalty", "штраф не сплачено"),
    "name.wrong_leader": ("wrong leader", "не той ведучий"),
    "name.wrong_take": ("wrong take", "чужий жетон"),
    # Presses.
    "press.on_card": ("on the card", "є на картці"),
    "press.off_card": ("not on the card", "немає на картці"),
    "press.bad_form": ("void: not three fingers", "не рахується: не три пальці"),
    "press.hand_spent": ("void: that hand had pressed", "не рахується: ця рука вже тиснула"),
    "press.false_start": ("void: false start", "не рахується: фальстарт"),
    "press.struck_out": ("void: struck out by a person", "не рахується: викреслено людиною"),
    "press.void_round": ("void, as the round is", "не рахується: раунд скасовано"),
    # Corrections, by their type in the record.
    "ruling": ("Ruled: {player} was first on {token}.", "Рішення: {player} тисне {token} раніше за всіх."),
    "ruling.nobody": ("Ruled: nobody was first on {token}.", "Рішення: {token} не дістається нікому."),
    "ruling.at_table": (
        "Settled at the table: {player} was first on {token}.",
        "Вирішено за столом: {player} тисне {token} раніше за всіх.",
    ),
    "add_press": (
        "Press added: {player}, {hand}, on {token}.",
        "Додано натискання: {player}, {hand}, {token}.",
    ),
    "void_press": (
        "Press struck out: {player}, {hand}, on {token}.",
        "Викреслено натискання: {player}, {hand}, {token}.",
    ),
    "fix_form": (
        "Ruled: {player} pressed {token} with three fingers.",
        "Рішення: {player} тисне {token} трьома пальцями.",
    ),
    "fix_form.bad": (
        "Ruled: {player} pressed {token} without the three fingers.",
        "Рішення: {player} тисне {token} не трьома пальцями.",
    ),
    "dismiss": ("Flag dismissed: {flag}.", "Зауваження знято: {flag}."),
    "fix_card": ("Card corrected to: {objects}.", "Картку виправлено на: {objects}."),
    "void_round": ("The round is void.", "Раунд скасовано."),
    "catch_up": ("Counted as they lie on the table: {owners}.", "Зараховано, як лежить на столі: {owners}."),
    "idle_ruling": (
        "{text} That token is not on the card, so this changes nothing.",
        "{text} Цього жетона немає на картці, тож це нічого не змінює.",
    ),
    "undone": ("{text} (Undone.)", "{text} (Відмінено.)"),
    "misplaced": ("Move {token} from {source} to {target}.", "Перекладіть {token}: {source} → {target}."),
}

# A notice's own text is English, and has the details.
NOTICES_UK = {
    "camera_back": "Камера знову працює.",
    "camera_lost": "Зв'язок із камерою втрачено.",
    "camera_moved": "Камера зрушила; стіл знайдено знову.",
    "frames_dropped": "Комп'ютер не встигав, тож частину кадрів пропущено.",
    "recording": "Запис обірваний або пошкоджений. Суддя оцінює те, що вдалося прочитати.",
    "caught_up": "Схоже, раунд пропущено або картку не прочитано. Жетони зараховано так, як вони лежать.",
    "cut_off": "Недописаний рядок запису пропущено.",
    "doubtful_card": "Картку, можливо, прочитано неточно: гравець узяв жетон, якого суддя на ній не бачив.",
    "few_tokens": "На столі менше ніж 45 жетонів. Грати можна.",
    "interrupted": "Гру було перервано посеред раунду, тож його скасовано.",
    "missed_round": "Схоже, один раунд пропущено.",
    "moose_unclear": "Неясно, який жетон є Лосем. Укажіть його через --moose.",
    "play_after_end": "Після кінця гри відкрито ще картки; вони нічого не змінюють.",
    "table_lost": "Зображення зовсім змінилося; суддя знову шукає стіл.",
    "token_lost": "Одного з жетонів не видно. Покладіть його в поле зору камери.",
    "wrong_side": "Картка відкрита іншим боком, ніж очікує суддя. Перевірте --cards.",
    "unread_card": "Картку не вдалося прочитати.",
}


def say(part: Part, language: Language = "en") -> str:
    match part:
        case Call():
            return _call(part, language)
        case Penalty():
            return _penalty(part, language)
        case Flag():
            return phrase(
                f"flag.{part.kind}", language, player=part.player or "?", tokens=", ".join(part.tokens)
            )
        case Amendment():
            text = _correction(part.correction, language)
            if part.undone or part.is_idle:
                return phrase("undone" if part.undone else "idle_ruling", language, text=text)
            return text
        case Misplaced():
            source, target = (who or phrase("middle", language) for who in (part.lies_with, part.belongs_to))
            return phrase("misplaced", language, token=part.token, source=source, target=target)
        case JudgedPress():
            return phrase(f"press.{part.void or ('on_card' if part.on_card else 'off_card')}", language)
        case Notice():
            return NOTICES_UK.get(part.kind, part.text) if language == "uk" else part.text


def phrase(key: str, language: Language = "en", **values: object) -> str:
    return PHRASES[key][LANGUAGES.index(language)].format(**values)


def listed(names: tuple[str, ...], language: Language = "en") -> str:
    return phrase("and", language).join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def minutes(at_s: float) -> str:
    whole_s = max(0, int(at_s))
    return f"{whole_s // 60}:{whole_s % 60:02}"


def milliseconds(seconds: float) -> str:
    """Whole milliseconds, but for a gap that would then read as none."""
    return f"{seconds * 1000:.0f}" if seconds >= 0.001 or not seconds else f"{seconds * 1000:.2g}"


def _call(call: Call, language: Language) -> str:
    effect: str = call.effect
    if effect == "safe" and call.player is None:
        effect = "tied_safe" if call.is_open else "none_safe"
    values = {
        "player": call.player,
        "token": call.token,
        "owner": call.owner,
        "tied": listed(call.tied, language),
        "gap": milliseconds(call.gap_s or 0),
        "rival": next((rival for rival in call.rivals if rival != call.player), None),
    }
    return phrase(effect, language, **values) + phrase(call.reason, language, **values)


def _penalty(penalty: Penalty, language: Language) -> str:
    ending = "unpaid" if penalty.unpaid else "paid" if penalty.paid else "nothing_to_pay"
    offence = phrase(penalty.reason, language, player=penalty.player, fine=penalty.fine)
    return offence + phrase(ending, language, paid=listed(penalty.paid, language), due=penalty.due)


def _correction(correction: Correction, language: Language) -> str:
    key, values = str(correction.__struct_config__.tag), asdict(correction)
    if "hand" in values:
        values["hand"] = phrase(values["hand"], language)
    if "kind" in values:
        values["flag"] = ", ".join(
            filter(None, (phrase(f"name.{values['kind']}", language), values["player"]))
        )
    match correction:
        case Ruling(player=None):
            key = "ruling.nobody"
        case Ruling(at_table=True):
            key = "ruling.at_table"
        case FixForm(three_fingers=False):
            key = "fix_form.bad"
        case FixCard(objects=objects):
            values["objects"] = ", ".join(objects)
        case CatchUp(owners=owners):
            middle = phrase("middle", language)
            values["owners"] = ", ".join(f"{token} → {player or middle}" for token, player in owners.items())
    return phrase(key, language, **values)
