"""How small, dim, blurred and tilted a simulated table may be: python -m benchmarks.stills"""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import get_args

import cv2
import numpy as np

from samples import pictures
from samples.film import Film
from samples.kinds import MOOSE, TOKEN_MM, Image, Side, Surface, TokenShape
from samples.layout import VIEW_MM
from samples.script import Look, Rules, Script, ScriptedPlayer, ScriptedRound
from vision.kinds import Point
from vision.table import CardReading, Table, advise, read_cards
from vision.table.token_cluster import FULL_SET

STILL_PLAYERS = ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)
CARDS = 3
CLEAR_AFTER_S = 0.8  # the leader's hand has left the card
STILL_JPEG_QUALITY = 75  # about what a video keeps of a still scene
WIDTH_IN_TOKENS = VIEW_MM.real / TOKEN_MM

Lens = Callable[[Image], Image]


@dataclass(frozen=True)
class SimulatedStill:
    """The first frame of a simulated game and a frame with each of its cards, with the truth."""

    seed: int = 0
    look: Look = field(default_factory=Look)
    rules: Rules = field(default_factory=Rules)
    tokens: int = FULL_SET
    lens: Lens = np.asarray  # what else befalls each picture

    @cached_property
    def film(self) -> Film:
        rng = random.Random(self.seed)
        names = [MOOSE, *rng.sample([name for name in pictures.names() if name != MOOSE], self.tokens - 1)]
        rounds = tuple(ScriptedRound(tuple(rng.sample(names, 3 + number))) for number in range(CARDS))
        return Film(Script(STILL_PLAYERS, rounds, self.seed, self.rules, self.look, tuple(names)))

    def picture(self, at_s: float = 0.0) -> Image:
        quality = cv2.IMWRITE_JPEG_QUALITY, STILL_JPEG_QUALITY
        jpeg = cv2.imencode(".jpg", self.lens(self.film.picture(at_s)), quality)[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))

    def places(self) -> dict[str, Point]:
        return {name: (place["x"], place["y"]) for name, place in self.film.truth()["tokens"].items()}

    def cards(self) -> Iterator[tuple[set[str], Image]]:
        for played in self.film.truth()["rounds"]:
            yield set(played["card"]), self.picture(played["shown_at"] + CLEAR_AFTER_S)

    def names(self, table: Table) -> dict[str, str]:
        """The true name of each of the table's tokens that lies where a token does."""
        return {
            token: name
            for (token, piece), (name, place) in product(table.tokens.items(), self.places().items())
            if math.dist(piece.centre, place) < 0.3 * table.token_px
        }

    def is_learnt(self, table: Table) -> bool:
        names = self.names(table)
        whole = len(table.tokens) == len(set(names.values())) == self.tokens
        return whole and names[table.moose] == MOOSE and len(table.cards) == 1

    def faces(self, table: Table, image: Image) -> list[CardReading]:
        """The turned cards, which lie beside the deck."""
        deck = table.cards[0]
        readings = read_cards(table, image, deck.box(2.4 * deck.radius_px))
        return [reading for reading in readings if reading.side == self.rules.cards]

    def cards_read(self, table: Table) -> int:
        names = self.names(table)
        return sum(
            [{names.get(token) for token in face.objects} for face in self.faces(table, image)] == [objects]
            for objects, image in self.cards()
        )


def sized(token_px: int) -> Look:
    width = 16 * round(token_px * WIDTH_IN_TOKENS / 16)
    return Look(size_px=(width, width * 9 // 16))


def blurred(sigma_px: float) -> Lens:
    return lambda image: cv2.GaussianBlur(image, (0, 0), sigma_px)


def exposed(times: float, noise: float = 0) -> Lens:
    def lens(image: Image) -> Image:
        grain = np.random.default_rng(0).normal(0, noise, image.shape)
        return np.asarray(np.clip(image * times + grain, 0, 255).astype(np.uint8))

    return lens


def conditions() -> Iterator[tuple[str, Look, Lens]]:
    for token_px in (77, 51, 40, 34, 28, 24):
        yield f"tokens {token_px} pixels wide", sized(token_px), np.asarray
    for times in (0.4, 0.25, 0.15, 0.1):
        yield f"exposure {times:.0%}, noise 4", Look(), exposed(times, 4)
    for times in (1.25, 1.5):
        yield f"exposure {times:.0%}", Look(), exposed(times)
    for sigma_px in (1, 1.5, 2, 2.5):
        yield f"blur {sigma_px} pixels", Look(), blurred(sigma_px)
    for tilt_deg in (15, 25, 35):
        yield f"tilt {tilt_deg} degrees, 1080p", Look(size_px=(1920, 1080), tilt_deg=tilt_deg), np.asarray


def stills(look: Look, lens: Lens) -> Iterator[SimulatedStill]:
    """Each pairing of sides on each surface, with the shapes taking turns."""
    sides: tuple[Side, ...] = get_args(Side)
    shapes: tuple[TokenShape, ...] = get_args(TokenShape)
    for seed, (tokens, cards, surface) in enumerate(product(sides, sides, get_args(Surface))):
        shape = shapes[(seed + seed // len(shapes)) % len(shapes)]
        yield SimulatedStill(
            seed, replace(look, surface=surface, shape=shape), Rules(tokens, cards), lens=lens
        )


def main() -> None:
    print("| picture | tables learnt | their cards read | `check` says ready |\n| --- | --- | --- | --- |")
    for name, look, lens in conditions():
        tried = learnt = read = ready = 0
        for still in stills(look, lens):
            advice = advise(still.picture(), still.rules.tokens)
            tried, ready = tried + 1, ready + advice.ready
            if advice.table and still.is_learnt(advice.table):
                learnt, read = learnt + 1, read + still.cards_read(advice.table)
        print(f"| {name} | {learnt}/{tried} | {read}/{CARDS * learnt} | {ready}/{tried} |", flush=True)


if __name__ == "__main__":
    main()
