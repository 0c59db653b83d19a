"""What cameras need on macOS. On other systems these functions do nothing."""

import sys
import threading
import time
from importlib import import_module
from typing import Any

from vision.kinds import UnusableInput

NOT_ASKED, ALLOWED = 0, 3  # of AVAuthorizationStatus; the others are "restricted" and "denied"
ANSWER_S = 120.0
ASK_EVERY_S = 0.1


def wait_for_permission() -> None:
    """OpenCV opens the prompt and fails without waiting for its answer, so the question is asked first."""
    if (framework := _av_foundation()) is None:
        return
    device, video = framework.AVCaptureDevice, framework.AVMediaTypeVideo
    if device.authorizationStatusForMediaType_(video) == NOT_ASKED:
        answered = threading.Event()
        device.requestAccessForMediaType_completionHandler_(video, lambda _allowed: answered.set())
        deadline = time.perf_counter() + ANSWER_S
        while not answered.wait(ASK_EVERY_S) and time.perf_counter() < deadline:
            turn_run_loop()
    if device.authorizationStatusForMediaType_(video) != ALLOWED:
        raise UnusableInput("camera_forbidden")


def turn_run_loop() -> None:
    """macOS tells of a camera that was plugged in only through the main thread's run loop."""
    if threading.current_thread() is threading.main_thread() and (framework := _av_foundation()):
        framework.NSRunLoop.currentRunLoop().runUntilDate_(framework.NSDate.date())


def _av_foundation() -> Any:
    """It comes with cv2-enumerate-cameras."""
    return import_module("AVFoundation") if sys.platform == "darwin" else None
