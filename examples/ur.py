"""`speed_scale` to a Universal Robots arm. Its slider ignores less than 0.01, so 0 pauses it."""

from std_srvs.srv import Trigger
from ur_msgs.srv import SetSpeedSliderFraction

from skin_detection_ros.ros.scale_relay import ScaleRelay, Switch


class Ur(ScaleRelay):
    def __init__(self) -> None:
        super().__init__("speed_scale_to_ur")
        self.slider = Switch(
            self, SetSpeedSliderFraction, "io_and_status_controller/set_speed_slider"
        )
        self.pause = Switch(self, Trigger, "dashboard_client/pause")
        self.play = Switch(self, Trigger, "dashboard_client/play")
        self.has_paused = False  # only a program that this paused is started again

    def apply(self, scale: float) -> None:
        fraction = int(100 * scale) / 100
        is_set = self.slider.set(speed_slider_fraction=max(fraction, 0.01))
        if not fraction:
            if self.play.is_pending:  # it may overtake a pause, so one must follow its answer
                self.pause.forget()
            else:
                self.play.forget()
                self.has_paused |= self.pause.set()
        elif not self.pause.is_pending:
            self.has_paused |= self.pause.is_confirmed
            self.pause.forget()
            if self.has_paused and is_set and self.play.set():
                self.has_paused = False


Ur.run()
