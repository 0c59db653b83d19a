"""Rulings and their reasons as sentences, from the phrases in words.toml."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import asdict

from referee.languages import Language, Words
from referee.record.events import (
    TOKENS_TO_WIN,
    CatchUp,
    Confirm,
    Correction,
    FixCard,
    FixForm,
    FixGame,
    FixObject,
    Game,
    NameToken,
    NoticeLine,
    Ruling,
)
from referee.rules.outcome import (
    UNWATCHED,
    Amendment,
    Call,
    Flag,
    JudgedPress,
    Misplaced,
    Outcome,
    Penalty,
    Question,
)

Part = Call | Penalty | Flag | Amendment | Misplaced | JudgedPress | NoticeLine | Question
Label = Callable[[str], str]  # from a token's id to what people call it

WORDS = Words.of("referee")
UNDECIDED_MOOSE = {"too_close": "tied_safe", "nobody": "all_tied_safe", "unrefereed": "unknown_safe"}


def say(part: Part, language: Language = "en", label: Label = str) -> str:
    """Without a `label`, tokens go by their ids."""
    match part:
        case Call():
            return _call(part, language, label)
        case Penalty():
            return _penalty(part, language, label)
        case Flag():
            tokens, lapsed = (", ".join(map(label, each)) for each in (part.tokens, part.lapsed))
            key = "flag_lapsed_payment" if lapsed else f"flag_{part.kind}"
            return phrase(key, language, player=part.player or "?", tokens=tokens, lapsed=lapsed)
        case Amendment():
            text = _correction(part.correction, language, label)
            remark = "undone" if part.undone else part.outranked and f"outranked_{part.outranked}"
            return f"{text} {phrase(remark, language)}" if remark else text
        case Misplaced():
            source, target = (who or phrase("middle", language) for who in (part.lies_with, part.belongs_to))
            return phrase("misplaced", language, token=label(part.token), source=source, target=target)
        case JudgedPress(void=None, on_card=True) if not part.press.three_fingers:
            return phrase("press_any_fingers", language)
        case JudgedPress():
            return phrase(f"press_{part.void or ('on_card' if part.on_card else 'off_card')}", language)
        case NoticeLine():
            return labelled(noted(part.kind, part.text, language), label)
        case Question():
            return _doubt(part, language, label)


def phrase(key: str, language: Language = "en", **values: object) -> str:
    return WORDS.say(language, key, **values)


def verdict(outcome: Outcome, language: Language = "en") -> str:
    if outcome.is_unfinished:
        return phrase("unfinished", language)
    if not (winners := outcome.winners):
        return phrase("no_winner_yet" if outcome.rounds else "nothing_played", language)
    key = "game_won" if len(winners) == 1 else "game_shared"
    return phrase(key, language, names=listed(winners, language), n=outcome.scores[winners[0]])


def decided_by(call: Call, language: Language = "en") -> str:
    """What the camera saw of a contest, in a few words: "Bob, by 40 ms"."""
    percent, gap = min(99, round(100 * call.chance)), milliseconds(call.gap_s or 0)
    seen = phrase(f"seen_{_basis(call)}", language, player=call.likeliest, gap=gap, percent=percent)
    return f"{seen} ({_head_starts(call.head_starts_s, language)})" if call.head_starts_s else seen


def house_rules(game: Game, language: Language = "en") -> list[str]:
    """Those that are played, in a few words each."""
    head_starts_s = [
        (player, game.head_start_s(player)) for player in game.players if game.head_start_s(player)
    ]
    rules = [phrase("rule_target", language, n=game.target)] if game.target != TOKENS_TO_WIN else []
    rules += [_head_starts(head_starts_s, language)] if head_starts_s else []
    rules += [phrase("rule_child", language, player=child) for child in game.children]
    return rules + ([phrase(f"rule_{game.close_calls}", language)] if game.close_calls != "ask" else [])


def _head_starts(head_starts_s: Sequence[tuple[str, float]], language: Language) -> str:
    each = (
        phrase("rule_head_start", language, player=player, seconds=f"{s:g}") for player, s in head_starts_s
    )
    return ", ".join(each)


def _basis(call: Call) -> str:
    if call.tied:
        return "too_close" if call.likeliest else "dead_heat"
    return "underneath" if call.underneath else "by_gap" if call.gap_s else "narrowly"


def noted(kind: str, english: str, language: Language) -> str:
    """A notice or a piece of advice, for a page. Its own text is the terminal's, and may name flags."""
    if language in WORDS.phrases.get(f"note_{kind}", ()):
        return phrase(f"note_{kind}", language)
    return english if language == "en" else phrase("note_other", language)


def labelled(text: str, label: Label) -> str:
    return re.sub(r"\bt\d+\b", lambda found: label(found[0]), text)


def why_unseen(doubt: Question, language: Language = "en") -> str:
    """Another detector may write kinds of its own."""
    key = f"unseen_{doubt.kind}"
    return phrase(key if key in WORDS.phrases else "unseen", language)


def listed(names: tuple[str, ...], language: Language = "en") -> str:
    return phrase("and", language).join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def minutes(at_s: float) -> str:
    whole_s = max(0, int(at_s))
    return f"{whole_s // 60}:{whole_s % 60:02}"


def milliseconds(seconds: float) -> str:
    """Whole milliseconds, but for a gap that would then read as none."""
    return f"{seconds * 1000:.0f}" if seconds >= 0.001 or not seconds else f"{seconds * 1000:.2g}"


def _capitalised(text: str, first_words: str) -> str:
    """Capitalises a sentence that starts with these words, such as "the red token"."""
    return text[:1].upper() + text[1:] if text.startswith(first_words) else text


def _call(call: Call, language: Language, label: Label) -> str:
    effect: str = call.effect
    if effect == "safe" and call.player is None:
        effect = UNDECIDED_MOOSE.get(call.reason, "none_safe")
    values = {
        "player": call.player,
        "token": label(call.token),
        "owner": call.owner,
        "tied": listed(call.tied or call.rivals, language),
        "likeliest": call.likeliest,
        "gap": milliseconds(call.gap_s or 0),
        "rival": next((rival for rival in call.rivals if rival != call.player), None),
    }
    why = {"first": f"first_{_basis(call)}", "too_close": _basis(call)}.get(call.reason, call.reason)
    told = phrase(effect, language, **values) + phrase(why, language, **values)
    if call.head_starts_s and call.reason not in ("ruled", "unrefereed"):
        told += f" {phrase('counting', language, rules=_head_starts(call.head_starts_s, language))}"
    return told if label(call.token) == call.token or call.player else _capitalised(told, label(call.token))


def _doubt(doubt: Question, language: Language, label: Label) -> str:
    key = "doubt_round" if doubt.token is None else "doubt_held" if doubt.kind == UNWATCHED else "doubt_token"
    holder = doubt.holder or phrase("middle", language)
    return phrase(
        key,
        language,
        token=doubt.token and label(doubt.token),
        holder=holder,
        why=why_unseen(doubt, language),
    )


def _penalty(penalty: Penalty, language: Language, label: Label) -> str:
    ending = "unpaid" if penalty.unpaid else "paid" if penalty.paid else "nothing_to_pay"
    ending = "waived" if penalty.is_waived else ending
    offence = phrase(penalty.reason, language, player=penalty.player, fine=penalty.fine)
    paid, lapsed = (listed(tuple(map(label, each)), language) for each in (penalty.paid, penalty.lapsed))
    told = offence + phrase(ending, language, paid=paid, due=penalty.due)
    return told + phrase("lapsed", language, tokens=lapsed, n=len(penalty.lapsed)) if lapsed else told


def _correction(correction: Correction, language: Language, label: Label) -> str:
    key, values = str(correction.__struct_config__.tag), asdict(correction)
    if "hand" in values:
        values["hand"] = phrase(values["hand"], language)
    if values.get("token"):
        values["token"] = label(values["token"])
    if "kind" in values:
        values["flag"] = ", ".join(
            filter(None, (phrase(f"name_{values['kind']}", language), values["player"]))
        )
    match correction:
        case Ruling(player=None):
            key = "ruling_nobody"
        case Ruling(at_table=True):
            key = "ruling_at_table"
        case FixForm(three_fingers=False):
            key = "fix_form_bad"
        case FixCard(objects=objects):
            values["objects"] = ", ".join(map(label, objects))
        case FixGame(moose=moose):
            rules = (
                f"fixed_{rule}_{'on' if is_on else 'off'}"
                for rule, is_on in values.items()
                if isinstance(is_on, bool)
            )
            told = [phrase("fixed_moose", language)] if moose else []
            values["changes"] = ", ".join([*told, *(phrase(rule, language) for rule in rules)])
        case FixObject(on_card=False):
            key = "fix_object_off"
        case NameToken(name=""):
            key = "unname_token"
        case Confirm(token=None):
            key = "confirm_round"
        case CatchUp(owners=owners):
            if correction.missed_round:
                key = "missed_round_before" if correction.before else "missed_round_after"
            elif correction.before:
                key = "catch_up_before"
            middle = phrase("middle", language)
            values["owners"] = ", ".join(f"{label(t)} → {player or middle}" for t, player in owners.items())
    return phrase(key, language, **values)
