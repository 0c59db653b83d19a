"""Where each token lies now."""

import math
from collections import defaultdict
from itertools import compress

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Array, Mask
from vision.observations import TokenMoved
from vision.play.bare_paper import BarePaper
from vision.play.faces import Faces
from vision.play.fronts import Fronts
from vision.play.plate import DISC
from vision.play.scene import Glance, Scene
from vision.play.seats import Seats
from vision.play.views import View
from vision.table import Piece, Table, find_tokens

LAID_S = 0.15  # still for this long, a token has been put down
SEARCH_EVERY_S = 0.25
RESTED_S = 0.5
STALE_S = 0.01
STIRRED = 0.9  # of a token's place: no fingers rest there
NUDGE = 0.6  # token widths
CHANGED = 0.3  # of a token's place, in the small picture
GONE = 0.3  # of its face: it is covered, or has been moved
LOST = 0.4  # of the tokens: more than a round moves
MIN_TO_COMPARE = 6
TIP_REACH = 0.8  # token widths
UNSEEN_TIPS = 0.25
BURIED, HEAP = 0.85, 1.35
PRESSED = 0.12  # of its face: one fingertip


class Places:
    def __init__(self, table: Table, scene: Scene, seats: Seats, view: View) -> None:
        self.table, self._scene = table, scene
        self.lying = {token: scene.scales.from_full(piece.centre) for token, piece in table.tokens.items()}
        self.missing: dict[str, Array] = {}  # where each was last seen
        self.pressers: dict[str, set[int]] = defaultdict(set)  # the seats, in the last round
        # The pictures on cards are no tokens.
        self.cards: list[Array] = []
        self.card_tokens = 0.0
        self.fronts = Fronts(seats, scene.scales.token_px)
        self._first = dict(self.lying)
        self._faces = Faces(scene.scales.token_px)
        self._paper = BarePaper(table, scene, view, self.lying.values())
        self._searched_at_s = self._looked_at_s = -math.inf
        self.was_disturbed = False
        self._touches: dict[
            str, tuple[float, bool]
        ] = {}  # when each was last looked at, and if it was covered
        self._moved: dict[str, Array] = {}  # since the last card, and from where
        self._sought: set[str] = set()  # all over the table, in vain
        for token, place in self.lying.items():
            self._faces.keep(token, view.image, place, scene.plate.gain)

    def under(self, pads: Array, pointing: Array, within_tokens: float, view: View) -> str | None:
        """The nearest token that fingers do cover."""
        reach_px = within_tokens * self._scene.scales.token_px
        offsets = np.array(list(self.lying.values())).reshape(-1, 2) - pads
        # Fingertips under a rival's are placed too far back.
        offsets -= np.clip(offsets @ pointing, 0, None)[:, None] * pointing * UNSEEN_TIPS
        away = dict(zip(self.lying, np.hypot(*offsets.T), strict=True))
        for token in sorted(away, key=away.__getitem__)[:3]:
            # In a heap of hands, landmarks are far off.
            least = PRESSED if away[token] < reach_px else BURIED if away[token] < HEAP * reach_px else 1
            if least < 1 and self.hidden(token, view) > least:
                return token
        return None

    def touched(self, glance: Glance) -> Mask:
        """Where fingertips would be on a token that something covers."""
        places, scene = list(self.lying.values()), self._scene
        moved_at_s = glance.at_s - scene.least(glance.still_s, places, 0.5)
        still = scene.shares(glance.moved, places, 0.4) < STIRRED
        candidates = still & (scene.shares(glance.arms, places, 0.4) > PRESSED)
        for token, at_s in compress(zip(self.lying, moved_at_s, strict=True), candidates):
            if self._touches.get(token, (-math.inf, False))[0] < at_s - STALE_S:
                self._touches[token] = glance.at_s, self.hidden(token, glance.view) > PRESSED
        covered = (self.lying[token] for token in compress(self.lying, candidates) if self._touches[token][1])
        return self._scene.discs(covered, TIP_REACH)

    def hidden(self, token: str, view: View) -> float:
        return self._faces.hidden(token, view.image, self.lying[token], self._scene.plate.gain)

    def is_vacated(self, token: str, glance: Glance) -> bool:
        """Whether bare table shows where the token was."""
        if token not in self.lying:
            return True
        place, scene = self.lying[token], self._scene
        if scene.share(glance.cover, place, 0.4) < CHANGED or scene.share(glance.moved, place, 0.5) > 0.2:
            return False
        return (
            scene.share(glance.cover, place, 1.1) < 0.55
            and scene.share(scene.plate.is_table(glance.picture), place, 0.4) > 0.75
            and self.hidden(token, glance.view) > GONE
        )

    def is_lost(self, glance: Glance) -> bool:
        """Whether most tokens are elsewhere: they were shuffled, or the camera was moved far."""
        elsewhere, count = len(self.missing) + len(self._moved), len(self.table.tokens)
        changed = (self._scene.shares(glance.cover, self.lying.values(), 0.4) > CHANGED).sum()
        if changed + elsewhere < LOST * count:
            return False
        return elsewhere > LOST * count or elsewhere + len(self._unseen(glance)) > (1 - LOST / 2) * count

    def take_over(self, old: "Places") -> bool:
        """Keeps who holds what, if these are the old places in another view."""
        last = old.missing | old.lying | old._moved
        both = [token for token in self.lying if token in last]
        if len(both) < MIN_TO_COMPARE:
            return False
        before, now = (np.array([places[token] for token in both]) for places in (last, self.lying))
        homography, agreeing = cv2.findHomography(
            before, now, cv2.RANSAC, NUDGE * self._scene.scales.token_px
        )
        if homography is None or agreeing.mean() < 1 - LOST:
            return False
        old.follow_camera(homography)
        self.missing = {t: place for t, place in (old.missing | old.lying).items() if t not in self.lying}
        self.table = old.table if self.missing else self.table
        self.lying = {token: place for token, place in self.lying.items() if token in last}
        self._first, self.pressers, self.fronts.holders = old._first, old.pressers, old.fronts.holders
        return True

    def follow_camera(self, homography: Array) -> None:
        for places in (self.lying, self.missing, self._first, self._moved):
            for token, place in places.items():
                places[token] = cv2.perspectiveTransform(place.reshape(1, 1, 2), homography).ravel()

    def follow(self, glance: Glance, frame: Frame, thorough: bool = False) -> list[TokenMoved]:
        """Find the tokens that have moved, and take what has changed into the plate."""
        since_s = glance.at_s - self._searched_at_s
        if not thorough and since_s < SEARCH_EVERY_S:
            return []
        self._searched_at_s = glance.at_s
        still = cv2.erode((glance.still_s >= LAID_S).view(np.uint8), DISC)
        laid, scene = glance.cover & still, self._scene
        loose = laid & (1 - glance.arms)
        unseen = self._unseen(glance)
        gone = [token for token in unseen if self._is_gone(token, glance, still)]
        self.missing |= {token: self.lying.pop(token) for token in gone}
        # A token under a resting hand may have been taken too.
        wanted = {*self.missing, *filter(self._is_in_play, unseen)}
        left = scene.discs((self.missing[token] for token in gone), 0.7) & still
        stilled = laid & (glance.still_s <= LAID_S + since_s)
        fresh = (
            laid & cv2.dilate(stilled, np.ones((round(scene.scales.small_token_px) | 1,) * 2, np.uint8))
            | left
        )
        # Asking for all tokens leaves out the slow search for half-hidden ones.
        found = self._search(glance, frame, set(self.table.tokens), fresh, still) if wanted else {}
        if self._is_worth_a_close_look(glance, wanted - found.keys(), thorough):
            found |= self._search(glance, frame, wanted - found.keys(), laid | left, still)
        elif strays := self.missing.keys() - found.keys():
            others = scene.discs((scene.scales.from_full(piece.centre) for piece in found.values()), 0.8)
            found |= self._search(glance, frame, strays, fresh & loose & (1 - others) & (1 - left), still)
        if thorough and (lost := self.missing.keys() - found.keys() - self._sought):
            found |= self._search(glance, frame, lost, still, still)
            self._sought |= lost
        moves = [
            self._lay(t, piece, glance) for t, piece in found.items() if t in self.missing or t in unseen
        ]
        if thorough:
            self._renew_faces(glance)
            self._moved.clear()
        self.was_disturbed |= bool(gone)
        # While tokens are missing, a change that may be one of them stays in sight.
        doubtful = self._papery(glance, loose) if self.missing and not thorough and loose.any() else 0 * loose
        settled = cv2.dilate(loose, DISC) & (1 - glance.arms) | left & laid
        scene.plate.absorb(glance.picture, settled & (1 - cv2.dilate(doubtful, DISC, iterations=2)))
        return [move for move in moves if move is not None]

    def _is_worth_a_close_look(self, glance: Glance, wanted: set[str], thorough: bool) -> bool:
        """Once each time that the table has come to rest, and as a card shows."""
        stirred_at_s = self._scene.stirred_at_s
        if wanted and (thorough or self._looked_at_s < stirred_at_s < glance.at_s - RESTED_S):
            self._looked_at_s = glance.at_s
            return True
        return False

    def _renew_faces(self, glance: Glance) -> None:
        scene = self._scene
        shares = scene.shares(glance.cover, self.lying.values(), 0.6)
        for (token, place), share in zip(self.lying.items(), shares, strict=True):
            if share == 0 and self.hidden(token, glance.view) < GONE:
                self._faces.keep(token, glance.view.image, place, scene.plate.gain)

    def _unseen(self, glance: Glance) -> list[str]:
        """Tokens in play are always looked at: in the small picture, another in their place is no change."""
        shares = self._scene.shares(glance.cover, self.lying.values(), 0.4)
        watched = (
            t for t, share in zip(self.lying, shares, strict=True) if share > CHANGED or self._is_in_play(t)
        )
        return [token for token in watched if self.hidden(token, glance.view) > GONE]

    def _is_in_play(self, token: str) -> bool:
        return token in self.pressers or token in self.fronts.holders

    def _is_gone(self, token: str, glance: Glance, still: Mask) -> bool:
        in_view = self._scene.share(still & (1 - glance.arms), self.lying[token], 0.4) > 1 - CHANGED
        return in_view or self.is_vacated(token, glance)

    def _search(
        self, glance: Glance, frame: Frame, wanted: set[str], where: Mask, still: Mask
    ) -> dict[str, Piece]:
        where = self._papery(glance, where) if where.any() else where
        if not where.any():
            return {}
        scene = self._scene
        free = still & (1 - scene.discs(self.cards, 1.2 * self.card_tokens))
        found = find_tokens(self.table, frame.bgr(), wanted, where).items()
        return {
            t: p for t, p in found if scene.share(free, scene.scales.from_full(p.centre), 0.3) > 1 - CHANGED
        }

    def _papery(self, glance: Glance, where: Mask) -> Mask:
        taken = self._scene.discs(self.lying.values(), 0.65) | self._scene.discs(self.cards, self.card_tokens)
        return self._paper.like_a_token(glance.view, where & (1 - taken))

    def _lay(self, token: str, piece: Piece, glance: Glance) -> TokenMoved | None:
        scene = self._scene
        old = self.missing.pop(token) if token in self.missing else self.lying[token]
        new = self.lying[token] = scene.scales.from_full(piece.centre)
        self._sought.discard(token)
        self._faces.keep(token, glance.view.image, new, scene.plate.gain)
        scene.plate.absorb(
            glance.picture, scene.discs([new], 0.6) | scene.discs([old], 0.7) & (1 - glance.arms)
        )
        if math.dist(old, new) < NUDGE * scene.scales.token_px:
            return None
        self._moved.setdefault(token, old)
        seat = self.fronts.hand_over(
            token, old, self.lying, self._first.values(), self.pressers.get(token, ())
        )
        if seat is not None:
            self.pressers.pop(token, None)
        return TokenMoved(glance.at_s, token, seat, piece.centre)
