"""What every step of following one table shares."""

from dataclasses import dataclass

from vision.play.hands import HandReader
from vision.play.places import Places
from vision.play.scene import Scene
from vision.play.seats import Seats
from vision.play.slaps import Ear
from vision.play.timing import Timekeeper
from vision.play.views import History, Scales
from vision.press_form import PressModel


@dataclass(frozen=True)
class Stage:
    scales: Scales
    history: History
    scene: Scene
    places: Places
    seats: Seats
    hands: HandReader
    ear: Ear
    timekeeper: Timekeeper
    press_model: PressModel
