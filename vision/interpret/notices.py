"""What the referee says when it cannot see all that it should."""

from vision.observations import Notice


def camera_moved(at_s: float) -> Notice:
    return Notice(at_s, "camera_moved", "The camera moved; the table was found again.")


def table_lost(at_s: float) -> Notice:
    return Notice(at_s, "table_lost", "The table is no longer in view as it was. Play is missed until it is.")


def unread_card(at_s: float) -> Notice:
    return Notice(at_s, "unread_card", "This card could not be read. Name its objects with `moose review`.")


def wrong_side(at_s: float) -> Notice:
    text = "The deck shows the side that is said to be in play. It should show the other: check --cards."
    return Notice(at_s, "wrong_side", text)
