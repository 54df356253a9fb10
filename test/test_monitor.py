"""The monitor's page in a real browser, against real nodes."""

import re
import shutil
from http.client import HTTPConnection

import pytest

pytest.importorskip("skin_detection_ros.msg", reason="run through scripts/test")

from skin_detection_ros.msg import HandStatus

from skin_detection_ros.ros.environment import node_command
from skin_detection_ros.settings import SPECS, Settings

TOKEN = "a token & more than 16"


def start_monitor(ros, **parameters):
    ros.start("monitor", port=0, **parameters)
    return int(ros.wait(lambda: re.search(r"monitor is at http://[^ ]*:(\d+)/", ros.log), 60)[1])


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(20_000)
        yield page


def test_a_cell_is_set_up_from_the_page(ros, page, tmp_path):
    node = ros.start_hand_node()
    port = start_monitor(ros, token=TOKEN)
    assert not ros.node.count_subscribers(f"{ros.namespace}/hand/overlay")
    page.goto(f"http://127.0.0.1:{port}/?token=a+token+%26+more+than+16")
    page.wait_for_selector("header.OK")
    page.wait_for_selector("#view:not(.stale)")
    page.wait_for_selector("[name=max_delay]")
    assert page.locator("#settings label").count() == len(SPECS)

    def draw(*corners):
        page.click("#edit-workspace")
        page.click("#clear")
        box = page.locator("#picture").bounding_box()
        for x, y in corners:
            page.click("#picture", position={"x": x * box["width"], "y": y * box["height"]})
        page.click("#apply")

    draw((0.05, 0.05), (0.25, 0.05), (0.05, 0.9), (0.25, 0.9))
    page.wait_for_selector("#message.refused:has-text('crosses itself')")
    draw((0.05, 0.05), (0.25, 0.05), (0.25, 0.9), (0.05, 0.9))
    ros.next("hand/roi", lambda message: not message.hands)

    page.fill("[name=color_model]", "<b>no</b>.npz")
    page.press("[name=color_model]", "Tab")
    page.wait_for_selector("label .refused:has-text('<b>no</b>.npz')")
    for name, text in (("release_time", "2"), ("target_frame", "1e3")):
        page.fill(f"[name={name}]", text)
        page.press(f"[name={name}]", "Tab")
        page.wait_for_selector(f"text={name} is set")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#capture")
    page.wait_for_selector("text=now the empty cell")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(file := tmp_path / "cell.yaml")

    ros.stop_camera()
    page.wait_for_selector("#view.stale")
    page.wait_for_selector("header.BLIND:has-text('no frame')")
    node.terminate()
    page.wait_for_selector("header.SILENT")
    page.close()
    ros.wait(lambda: not ros.node.count_subscribers(f"{ros.namespace}/hand/overlay"))

    ros.spawn([*node_command("hand_node", ros.namespace, {}), "--params-file", file])
    ros.wait_for_state(HandStatus.STARTING, "waiting", 60)
    assert (ros.get("release_time"), ros.get("target_frame"), ros.get("color_model")) == (
        2,
        "1e3",
        "",
    )
    (corners,) = Settings(workspace=ros.get("workspace")).polygons("workspace")
    assert corners[2] == pytest.approx((0.25, 0.9), abs=0.01)


@pytest.mark.parametrize("token", ["", TOKEN])
def test_refusals(ros, token):
    port, cookie = (
        start_monitor(ros, token=token),
        {"Cookie": "skin_detection_token=a%20token%20%26%20more%20than%2016"},
    )

    def status(path="/state", body=None, **headers):
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request("POST" if body else "GET", path, body, headers)
        return connection.getresponse().status

    assert status(**cookie) == status("/", **cookie) == 200
    assert status() == status("/") == status("/state?token=%C3%A9") == (401 if token else 200)
    json = cookie | {"Content-Type": "application/json"}
    for foreign in (
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Host": f"example.org:{port}"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert status(**cookie, **foreign) == status("/reference", "{}", **json, **foreign) == 403
    assert status("/settings", "{}", **cookie) == 403
    assert {status("/settings", body, **json) for body in ("[", "[1]", '{"mask_margin": -1}')} == {
        400
    }


def test_another_address_needs_a_token(ros):
    assert ros.start("monitor", host="0.0.0.0", port=0).wait(60) == 1
    assert "needs a token" in ros.log
