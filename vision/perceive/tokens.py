"""Keeps each token's identity while it is covered, skids, is carried off or is laid on another.

A token is checked against how it looked where it lies. One that the segmenter finds anywhere else is
compared, at every angle, with all the tokens that are not in sight.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.geometry import as_points
from vision.kinds import Array, Point, as_point
from vision.numerics import distances
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation
from vision.states import Cover, TokenState
from vision.steady import SteadyFrame
from vision.table import Piece, Table

# A token is sampled on rings, in token widths, so that turning it only shifts the samples round.
TOKEN_ANGLES, RINGS = 32, np.array([0.07, 0.16, 0.24, 0.31, 0.38])
_TURNS = np.arange(TOKEN_ANGLES) * 2 * np.pi / TOKEN_ANGLES
SPOTS = (np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1)[:, None] * RINGS[:, None]).reshape(-1, 2)
SPOT_AREAS = np.tile(RINGS / RINGS.sum() / TOKEN_ANGLES, TOKEN_ANGLES).astype(np.float32)
_TURNED_ANGLES = np.array([np.roll(np.arange(TOKEN_ANGLES), step) for step in range(TOKEN_ANGLES)])
_GRID = np.mgrid[-1:2, -1:2].reshape(2, -1).T
CENTRE_ERROR = 0.07  # of the segmenter, in token widths
BLUR = 0.035  # token widths: enough to bridge the gaps between the samples, and a hunting focus

IN_PLACE, SAME_TOKEN = 0.7, 0.8  # correlations
NUDGED, BY_ELIMINATION = 0.35, 0.55
ALONE = (
    0.85  # where the segmenter sees no token: some patch of a patterned cloth fits any picture fairly well
)
LOOK_ALIKE_SLACK = 0.04  # a token out of sight may fit this much worse than one in sight, and still be it
ELSEWHERE_DOUBT = 0.3  # taken off the correlation, for each share of the token that is hidden
STILL_THERE = 0.35  # counts as a hidden share, for a token whose old place is merely covered
MIN_TOKEN_SHOWN = 0.5  # of a token, to tell which it is
COVERED = 0.12  # one fingertip hides about so much
COVERS: dict[Label, Cover] = {Label.HAND: "hand", Label.ARM: "body", Label.BODY: "body", Label.CARD: "piece"}
BARE = 0.75  # of its place shows the table, when it has gone
ON_A_CARD = 0.4  # of its place: a card's picture looks just like its token
NEAR, SKID = 0.3, 0.85  # token widths
LYING = 0.08  # token widths between two looks
RETRY_S = 0.8
SWEEP_EVERY_S, SWEEP_PLACES = 0.6, 6


@dataclass(eq=False)
class _Token:
    place: Array  # where it was last recognised
    face: Array  # how it looked there
    state: TokenState
    former: "_Token | None" = None  # as it was, until a second look confirms its new place
    doubted_place: Point = (math.inf, math.inf)  # the last new place that a second look did not confirm


class TokenTracker:
    def __init__(self, frame: SteadyFrame, table: Table) -> None:
        self._token_px = table.token_px
        places = {name: piece.centre for name, piece in table.tokens.items()}
        # Under a tilted camera tokens are squashed, and those further away are smaller.
        self._spots_px = _as_complex(SPOTS @ table.tilt.squash.T * table.token_px)
        self._size_at = table.size_at
        self._first_frame, self._first_places = frame, np.zeros((0, 2))
        self._tokens: dict[str, _Token] = {}
        self._looks: dict[str, Array] = {}  # the best of each, which nothing covered
        self.learn(frame, places)
        self._detected = np.zeros((0, 2))
        self._pictures: Sequence[tuple[str, Piece]] = ()
        self._swept_at_s = -math.inf
        self._tried: list[tuple[float, Array, float]] = []  # in vain: when, where and how much showed
        self.strangers: list[Array] = []  # tokens that lie in plain view and are none of the set

    @property
    def states(self) -> dict[str, TokenState]:
        return {name: token.state for name, token in self._tokens.items()}

    @property
    def places(self) -> Array:
        return np.array([token.state.place for token in self._tokens.values()])

    def learn(self, frame: SteadyFrame, places: Mapping[str, Point]) -> None:
        """Learns how these tokens look in that frame. Those that are new are followed from now on."""
        centres = np.array(list(places.values()))
        self._first_places = np.vstack(
            [self._first_places, centres[[name not in self._tokens for name in places]]]
        )
        for name, centre, face in zip(places, centres, self._faces(frame, self._spots(centres)), strict=True):
            if name in self._tokens:  # it keeps its place, or it would seem to have moved
                face = self._faces(frame, self._spots(self._tokens[name].place[None]))[0]
            self._tokens.setdefault(
                name, _Token(centre, face, TokenState("visible", as_point(centre)))
            ).face = face
            self._looks[name] = face
        self._all_looks = np.array(list(self._looks.values()))

    def update(
        self, frame: SteadyFrame, seen: Segmentation, pictures: Sequence[tuple[str, Piece]] = ()
    ) -> None:
        """`pictures` are the tokens that cards show, with those cards."""
        self._pictures = pictures
        tokens = list(self._tokens.values())
        places = np.array([token.place for token in tokens])
        spots = self._spots(places)
        shown, shares = _shown(seen, spots), seen.shares(spots, SPOT_AREAS)
        likeness = _correlation(self._faces(frame, spots), np.array([token.face for token in tokens]), shown)
        in_place = (likeness > IN_PLACE) & (shown.sum(axis=1) > MIN_TOKEN_SHOWN / 2)
        # A sleeve that passes over a bare place may look a little like the token that lay there.
        is_token = shares[:, Label.TOKEN] > MIN_TOKEN_SHOWN
        in_place &= is_token | (likeness > ALONE) | [token.state.status != "not_found" for token in tokens]
        for token, is_there, share in zip(tokens, in_place.tolist(), shown.sum(axis=1).tolist(), strict=True):
            if token.former and (is_there or share > MIN_TOKEN_SHOWN):
                former, token.former = token.former, None
                if not is_there:
                    token.doubted_place = as_point(token.place)
                    token.place, token.face, token.state = former.place, former.face, former.state
        detected, _ = seen.tokens(self._token_px)
        lying = detected[self._away(detected, self._detected) < LYING]
        self._detected = detected
        new = self._without_scenery(frame, seen, lying[self._away(lying, places[in_place]) > NEAR])
        unexplained = [place for place in new if not self._recognise(frame, seen, place, in_place)]
        for place in self._without_scenery(frame, seen, self._sweep(frame, seen, in_place)):
            self._recognise(frame, seen, place, in_place, is_a_token=False)
        # The segmenter may overlook a token that was only nudged.
        for index in np.flatnonzero(~in_place & (likeness > NUDGED) & (shown.sum(axis=1) > 1 - COVERED)):
            if not in_place[index]:
                self._recognise(frame, seen, places[index], in_place)
        if not np.array_equal(places, now := np.array([token.place for token in tokens])):
            shares = seen.shares(self._spots(now), SPOT_AREAS)
        for token, is_there, by_label in zip(tokens, in_place.tolist(), shares.tolist(), strict=True):
            (covered, cover), is_bare = _cover(by_label), by_label[Label.TABLE] > BARE
            if is_there:
                token.state = TokenState(
                    "covered" if cover else "visible", as_point(token.place), covered, cover
                )
            elif is_bare or token.state.status == "not_found":
                token.state = TokenState("not_found", token.state.place)
            else:
                token.state = self._out_of_sight(token, covered, cover, unexplained)
        self.strangers = [
            place for place in unexplained if _shown(seen, self._spots(place[None])).sum() > 1 - COVERED
        ]

    def _without_scenery(self, frame: SteadyFrame, seen: Segmentation, places: Array) -> Array:
        """What was none of the set when the table was learnt, and looks as it did then, is the cloth's."""
        if not len(places):
            return places
        spots = self._spots(places)
        now, then = (self._faces(each, spots) for each in (frame, self._first_frame))
        is_same = _correlation(now, then, _shown(seen, spots)) > SAME_TOKEN
        return np.asarray(places[~is_same | (self._away(places, self._first_places) < NEAR)])

    def _sweep(self, frame: SteadyFrame, seen: Segmentation, in_place: Array) -> Array:
        """While a token is lost, places where the segmenter sees a hint of one are tried now and then."""
        tokens = self._tokens.values()
        if frame.at_s < self._swept_at_s + SWEEP_EVERY_S or all(
            t.state.status != "not_found" for t in tokens
        ):
            return np.zeros((0, 2))
        self._swept_at_s = frame.at_s
        known = np.array([token.place for token in tokens])[in_place]
        hints = seen.token_hints()
        return np.asarray(hints[self._away(hints, known) > 2 * NEAR][:SWEEP_PLACES])

    def _out_of_sight(
        self, token: _Token, covered: float, cover: Cover | None, unexplained: list[Array]
    ) -> TokenState:
        if covered > COVERED:
            # Under fingers, the rim that shows is enough to follow a skid, though not to recognise it.
            rims = [place for place in unexplained if math.dist(place, token.place) < SKID * self._token_px]
            if rims and cover == "hand":
                place = min(rims, key=lambda rim: math.dist(rim, token.state.place))
                return TokenState("covered", as_point(place), covered, cover)
            return TokenState("covered", token.state.place, covered, cover)
        # Another token lies there, or it does itself in a shadow or a glare.
        return TokenState("covered", token.state.place, 1.0, "piece")

    def _recognise(
        self, frame: SteadyFrame, seen: Segmentation, place: Array, in_place: Array, is_a_token: bool = True
    ) -> bool:
        """If a token that is out of sight lies there, moves it there and marks it in `in_place`.

        `is_a_token` says that the segmenter is sure of some token there.
        """
        self._tried = [each for each in self._tried if each[0] > frame.at_s - RETRY_S]
        spots = self._spots(place[None])
        shown = _shown(seen, spots)[0]
        is_on_a_card = seen.at(seen.chances[Label.CARD], spots).mean() > ON_A_CARD
        if shown.sum() < MIN_TOKEN_SHOWN or is_on_a_card or in_place.all():
            return False
        near = (share for _, spot, share in self._tried if math.dist(place, spot) < LYING * self._token_px)
        if shown.sum() < max(near, default=0) + COVERED:
            return False
        self._tried.append((frame.at_s, place, float(shown.sum())))
        tokens = list(self._tokens.values())
        others = np.array([token.place for token in tokens])[in_place]
        clear = shown * (self._away(spots[0], others) > 0.55)
        on_cards = {name for name, card in self._pictures if card.holds(as_point(place))}
        # It may lie on its neighbours, or under them.
        for weights in (
            [shown, clear] if MIN_TOKEN_SHOWN * 0.7 < clear.sum() < 0.95 * shown.sum() else [shown]
        ):
            scores, centres = self._search(frame, place, weights)
            scores[[name in on_cards for name in self._tokens]] = -1
            best = self._likeliest(scores, in_place, place, float(weights.sum()))
            if best is not None and (is_a_token or scores[best] > ALONE):
                token, face = tokens[best], self._faces(frame, self._spots(centres[best][None]))[0]
                if math.dist(token.place, place) > SKID * self._token_px:
                    token.former = token.former or replace(token)
                # If it is found there a second time, glare or a neighbour made it look unlike its best look.
                is_again = math.dist(token.doubted_place, centres[best]) < NEAR * self._token_px
                token.face = face if is_again else self._turned_like(best, face, weights)
                token.place, in_place[best] = centres[best], True
                return True
        return False

    def _likeliest(self, scores: Array, in_place: Array, place: Array, shown: float) -> int | None:
        """Which of the tokens that are out of sight lies there, if that is clear."""
        tokens = self._tokens.values()
        is_missing = np.array([token.state.status == "not_found" for token in tokens]) & ~in_place
        is_far = self._away(np.array([token.place for token in tokens]), place[None]) > SKID
        # A token that is merely covered far from here most likely still lies there.
        doubts = ELSEWHERE_DOUBT * is_far * (1 - shown + STILL_THERE * ~is_missing)
        # And one that lay just here most likely still does, if in another light.
        doubts += ELSEWHERE_DOUBT * STILL_THERE * is_far * (~is_far & ~is_missing & ~in_place).any()
        fits = np.where(in_place, -1, scores - doubts)
        runner_up, best = np.argsort(fits)[-2:].tolist()
        if fits[best] > SAME_TOKEN and scores[best] > scores.max() - LOOK_ALIKE_SLACK:
            return int(best)
        # One that has left its place must be somewhere, so in plain view a poorer fit will do.
        stands_out = fits[best] > max(
            BY_ELIMINATION, fits[runner_up] + LOOK_ALIKE_SLACK, scores.max() - 4 * LOOK_ALIKE_SLACK
        )
        return int(best) if is_missing[best] and shown > 1 - COVERED and stands_out else None

    def _search(self, frame: SteadyFrame, place: Array, weights: Array) -> tuple[Array, Array]:
        """For each token, how well it fits near that place at its best angle, and the centre for that."""
        # The one face is turned, and not the many tokens.
        looks, turned_weights = self._all_looks, _turned(weights.astype(np.float32))
        sums, squares = turned_weights @ looks, turned_weights @ np.square(looks)
        norms = np.sqrt(np.maximum((squares - sums * sums / weights.sum()).sum(axis=2), 1e-3))
        for step in (CENTRE_ERROR, CENTRE_ERROR / 2, CENTRE_ERROR / 3):
            centres = place + _GRID * step * self._token_px
            faces = self._faces(frame, self._spots(centres))
            faces = _normalised(faces, weights) * np.sqrt(weights).repeat(3)
            turned = _turned(faces).reshape(-1, looks[0].size)
            scores = (turned @ looks.reshape(len(looks), -1).T).reshape(len(centres), TOKEN_ANGLES, -1)
            scores = (scores / norms.T).max(axis=1)
            place = centres[scores.max(axis=1).argmax()]
        return scores.max(axis=0), centres[scores.argmax(axis=0)]

    def _turned_like(self, index: int, face: Array, weights: Array) -> Array:
        """The token's best look, which nothing covered, at the angle at which it now lies."""
        turned = _turned(self._all_looks[index].ravel()).reshape(TOKEN_ANGLES, -1, 3)
        likeness = _normalised(turned, weights) @ _normalised(face[None], weights)[0]
        return np.asarray(turned[likeness.argmax()])

    def _spots(self, places: Array) -> Array:
        sizes = self._size_at(places)
        # As complex numbers, since NumPy is slow along an axis of two.
        return as_points(_as_complex(places)[:, None] + sizes[:, None] * self._spots_px)

    def _faces(self, frame: SteadyFrame, spots: Array) -> Array:
        """By token, spot and colour."""
        return frame.sample(spots, blur_px=BLUR * self._token_px).astype(np.float32)

    def _away(self, places: Array, others: Array) -> Array:
        """From each place to the nearest of the others, in token widths."""
        return np.asarray(distances(places, others).min(axis=1, initial=np.inf) / self._token_px)


def _turned(samples: Array) -> Array:
    """At every angle, along a new axis before the last. The last goes once round a token."""
    others = samples.shape[:-1]
    by_angle = samples.reshape(*others, TOKEN_ANGLES, -1).take(_TURNED_ANGLES, axis=-2)
    return by_angle.reshape(*others, TOKEN_ANGLES, -1)


def _shown(seen: Segmentation, spots: Array) -> Array:
    """For each token and spot, the share of the token's area that shows there."""
    return np.asarray((seen.at(seen.people, spots) < 0.4) * SPOT_AREAS)


def _cover(by_label: list[float]) -> tuple[float, Cover | None]:
    """How much of a token is covered, and mostly by what, given each label's share of its place."""
    covered = sum(by_label[label] for label in COVERS)
    if covered <= COVERED:
        return 0.0, None
    return round(covered, 2), COVERS[max(COVERS, key=by_label.__getitem__)]


def _as_complex(places: Array) -> Array:
    return np.asarray(places[:, 0] + 1j * places[:, 1])


def _normalised(faces: Array, weights: Array) -> Array:
    """As unit vectors whose products are correlations. Each colour's mean is taken out, and so is glare."""
    weights = np.broadcast_to(weights, faces.shape[:2])
    means = (weights[:, None] @ faces) / (weights.sum(axis=1)[:, None, None] + 1e-6)
    flat = ((faces - means) * np.sqrt(weights)[..., None]).reshape(len(faces), -1)
    return np.asarray(flat / (np.sqrt(np.einsum("fs,fs->f", flat, flat))[:, None] + 1e-6))


def _correlation(faces: Array, others: Array, weights: Array) -> Array:
    """The product of two `_normalised` faces, in a third of the time."""
    one, other, weights = faces - 128, others - 128, weights[:, None]
    means = [weights @ each / np.sqrt(weights.sum(axis=2, keepdims=True) + 1e-6) for each in (one, other)]
    both, *spreads = (
        (weights @ (a * b) - means[m] * means[n]).sum(axis=(1, 2))
        for a, b, m, n in ((one, other, 0, 1), (one, one, 0, 0), (other, other, 1, 1))
    )
    return np.asarray(both / np.sqrt(np.maximum(spreads, 0.1).prod(axis=0)))
