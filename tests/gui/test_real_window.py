"""The application as a process of its own, on an X server, worked by that server's pointer and keys."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from builders import EXAMPLES

HERE = Path(__file__).parent
PATIENCE_SECONDS = 60
VIEWS = ["coefficient-table", "likelihood-surface", "draws-histogram"]

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")) and os.environ.get("CI") != "true",
    reason="needs Xvfb and xdotool",
)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Desktop:
    def __init__(self, application, environment, state_file):
        self._application, self._environment, self._state_file = application, environment, state_file

    def wait_for(self, holds):
        """The state of the window, once it is at rest and the condition holds."""
        deadline, earlier, written = time.monotonic() + PATIENCE_SECONDS, None, None
        while time.monotonic() < deadline and self._application.poll() is None:
            if self._state_file.exists() and (stamp := self._state_file.stat().st_mtime_ns) != written:
                state, written = json.loads(self._state_file.read_text()), stamp
                if state == earlier and not state["busy"] and holds(state):
                    return state
                earlier = state
            time.sleep(0.01)
        pytest.fail(f"The window never got there. It last showed {earlier}")

    def send(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True)

    def click(self, name, times=1):
        x, y = self.wait_for(lambda state: name in state["places"])["places"][name]
        # Menus and drop-down lists ignore a click unless the pointer has travelled to it.
        self.send("mousemove", x + 12, y, "mousemove", x, y, "click", "--repeat", times, "--delay", 30, 1)

    def wait_for_model(self, predictors):
        names = sorted(predictors)
        return self.wait_for(
            lambda state: (
                state["ticked"] == names
                and sorted(state["coefficients"]) == ["Intercept", *names]
                and state["views"] == VIEWS
            )
        )


@pytest.fixture
def desktop(tmp_path):
    """LogitLab, started on a data file."""
    # With -displayfd the server finds a free display, and names it once it is ready.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with running(command, stdout=subprocess.PIPE, text=True) as server:
        display = server.stdout.readline().strip()
        assert display, "Xvfb did not start"
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "XDG_"))}
        environment |= {
            "DISPLAY": f":{display}",
            "QT_QPA_PLATFORM": "xcb",
            "HOME": str(tmp_path),
            "PYTHONPATH": os.pathsep.join(map(str, HERE.parents[:2])),
        }
        state_file, log = tmp_path / "state.json", tmp_path / "errors.txt"
        command = [sys.executable, HERE / "watched_main.py", EXAMPLES / "births.csv", state_file]
        with log.open("w") as errors, running(command, env=environment, stderr=errors) as application:
            yield Desktop(application, environment, state_file)
    assert "Traceback" not in log.read_text(), log.read_text()


def test_a_file_reaches_all_three_views_while_boxes_and_names_are_clicked(desktop):
    desktop.click("Outcome")
    desktop.click("low")

    predictors = set()
    for spot, name in [
        *(("box", "age"), ("name", "lwt"), ("box", "ht"), ("box", "ht"), ("name", "ht"), ("box", "ui")),
        *(("name", "ui"), ("box", "smoke"), ("box", "lwt"), ("name", "ftv"), ("name", "ht"), ("box", "ftv")),
    ]:
        desktop.click(f"{spot} of {name}")
        predictors ^= {name}
        desktop.wait_for_model(predictors)
    desktop.send("key", "space")
    desktop.wait_for_model({"age", "smoke", "ftv"})
    desktop.click("box of age", times=2)
    desktop.click("name of ftv", times=3)
    # From statsmodels, on the same rows.
    assert desktop.wait_for_model({"age", "smoke"})["coefficients"]["smoke"] == "0.692"
