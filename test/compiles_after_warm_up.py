"""Prints the loops that were first compiled after `warm_up`. It needs a fresh process."""

import gc
import sys

from scenes import BLUE, entering, play, still

from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.runtime.jit import numba
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import LIGHT, Bench


def compiled():
    kind = numba.core.dispatcher.Dispatcher
    loops = [thing for thing in gc.get_objects() if type(thing).__mro__.count(kind)]
    return {(loop.__name__, str(types)) for loop in loops for types in loop.signatures}


settings = Settings(sys.argv[1], illuminant="both", mask_margin=1)
pipeline = HandPipeline(settings)
pipeline.warm_up()
before = compiled()
bench = Bench([still(-0.2), entering(LIGHT, 0, at=0.1), entering(BLUE, 2, at=0.5)], (960, 720))
pipeline.configure(settings.changed({"include_forearm": True, "gestures": True, "mask_margin": 3}))
list(play(pipeline, bench, 1, with_depth=True))
print(sorted(compiled() - before))
