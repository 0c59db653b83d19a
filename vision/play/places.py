"""Where each token lies now, and in front of whom."""

import math

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Array, Mask
from vision.observations import TokenMoved
from vision.play.plate import DISC, LIKELY_ODDS, Palette
from vision.play.scene import Glance, Scene
from vision.play.seats import Seats
from vision.table import Table, find_tokens

LAID_S = 0.15  # still for this long, a token has been put down
SEARCH_EVERY_S = 0.25
# In token widths.
NUDGE = 0.6
FRONT_DEPTH = 4.0
CHANGED = 0.45  # of a token's place


class Places:
    def __init__(self, table: Table, scene: Scene, seats: Seats) -> None:
        self.table, self._scene, self._seats = table, scene, seats
        self.lying = {token: scene.scales.from_full(piece.centre) for token, piece in table.tokens.items()}
        self.missing: dict[str, Array] = {}  # where each was last seen
        self.holders: dict[str, int] = {}
        self._first = dict(self.lying)
        self._searched_at_s = -math.inf
        self._colours = Palette(
            scene.plate.picture[scene.discs(self.lying.values(), 0.42) > 0], scene.plate.white
        )

    def nearest(self, point: Array, within_tokens: float) -> str | None:
        away = {token: float(np.hypot(*(place - point))) for token, place in self.lying.items()}
        token = min(away, key=away.__getitem__, default=None)
        return token if token and away[token] < within_tokens * self._scene.scales.token_px else None

    def is_vacated(self, token: str, glance: Glance) -> bool:
        """Whether bare table shows where the token was."""
        if token not in self.lying:
            return True
        place, scene = self.lying[token], self._scene
        if scene.share(glance.cover, place, 0.4) < CHANGED or scene.share(glance.moved, place, 0.5) > 0.2:
            return False
        around = scene.share(glance.cover, place, 1.1)
        return around < 0.55 and scene.share(scene.plate.is_table(glance.picture), place, 0.4) > 0.75

    def follow_camera(self, homography: Array) -> None:
        for places in (self.lying, self.missing, self._first):
            for token, place in places.items():
                places[token] = cv2.perspectiveTransform(place.reshape(1, 1, 2), homography).ravel()

    def follow(self, glance: Glance, frame: Frame, thorough: bool = False) -> list[TokenMoved]:
        """Find the tokens that have moved, and take what has changed into the plate."""
        if not thorough and glance.at_s < self._searched_at_s + SEARCH_EVERY_S:
            return []
        laid = glance.cover & cv2.erode((glance.still_s >= LAID_S).view(np.uint8), DISC)
        loose = laid & (1 - glance.arms)
        disturbed = [token for token in self._covered(glance) if self._is_disturbed(token, glance, loose)]
        self.missing |= {token: self.lying.pop(token) for token in disturbed}
        since_s = math.inf if thorough or disturbed else glance.at_s - self._searched_at_s
        self._searched_at_s = glance.at_s
        moves = (
            self._search(glance, frame, laid & (glance.still_s <= LAID_S + since_s)) if self.missing else []
        )
        if thorough and self.missing:
            moves += self._search(glance, frame, 1 - self._scene.discs(self.lying.values(), 0.8))
        vacated = self._scene.discs((self.missing[t] for t in disturbed if t in self.missing), 0.7) & laid
        self._scene.plate.absorb(glance.picture, cv2.dilate(loose, DISC) & (1 - glance.arms) | vacated)
        return moves

    def _covered(self, glance: Glance) -> list[str]:
        if cv2.countNonZero(glance.cover & self._scene.discs(self.lying.values(), 0.4)) < 4:
            return []
        return [t for t, place in self.lying.items() if self._scene.share(glance.cover, place, 0.4) > CHANGED]

    def _is_disturbed(self, token: str, glance: Glance, loose: Mask) -> bool:
        return self._scene.share(loose, self.lying[token], 0.4) > CHANGED or self.is_vacated(token, glance)

    def _search(self, glance: Glance, frame: Frame, where: Mask) -> list[TokenMoved]:
        scales = self._scene.scales
        # The finder is slow, so it is only shown what is a token's size and has a token's colours.
        side = round(0.6 * scales.small_token_px) | 1
        filled = cv2.blur(where * np.uint8(255), (side, side)) > 255 * CHANGED
        where = (filled & (self._colours.odds(glance.picture, side) > LIKELY_ODDS)).view(np.uint8)
        if not where.any():
            return []
        found = find_tokens(self.table, frame.bgr(), list(self.missing), cv2.dilate(where, DISC))
        moves = []
        for token, piece in found.items():
            old, new = self.missing.pop(token), scales.from_full(piece.centre)
            self.lying[token] = new
            left_behind = self._scene.discs([old], 0.7) & (1 - glance.arms)
            self._scene.plate.absorb(glance.picture, self._scene.discs([new], 0.6) | left_behind)
            if np.hypot(*(new - old)) > NUDGE * scales.token_px:
                moves.append(TokenMoved(glance.at_s, token, self._hand_over(token, old, new), piece.centre))
        return moves

    def _hand_over(self, token: str, old: Array, new: Array) -> int | None:
        """The seat in front of which a moved token now lies."""
        token_px, holder = self._scene.scales.token_px, self.holders.pop(token, None)
        edges = [self._seats.edge(clock) for clock in self._seats.clocks]
        seat = int(np.argmin([np.hypot(*(new - edge)) for edge in edges])) if edges else None
        if seat is None or seat == holder or self._seats.depth_px(new) > FRONT_DEPTH * token_px:
            return None
        self.holders[token] = seat
        return seat
