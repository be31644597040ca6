"""Work that grows fastest with the model: Firth's intervals, the linearity check and the draws."""

import json
import tempfile
import time
from pathlib import Path

from workloads import COMMAND, full_model, make_frame, megabytes, peak_memory, report, stage_work, time_stages, timed

from estimation.progress import Monitor, monitored
from estimation.project import stages


def main():
    frame = make_frame(1_000_000, 10)
    fit, check = (time_stages(frame, *each)[0] for each in ([[stages.FIT]], [[stages.LINEARITY], [stages.FIT]]))
    report("Linearity check, 1,000,000 × 10", check, f"{check / fit:.1f} times our fit")

    frame = make_frame(2000, 100)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "data.csv"), index=False)
        analysis = {"data": {"path": "data.csv"}, "model": {"outcome": "y", "terms": list(frame.columns[1:])}}
        peaks = []
        for draws in (1000, 1_000_000):
            (path := Path(folder, "a.json")).write_text(json.dumps(analysis | {"scenarios": [{}], "draws": draws}))
            peaks.append(megabytes(peak_memory(COMMAND, path)))
    report("Peak memory with a million draws of 100 coefficients", peaks[1], f"with a thousand, {peaks[0]}")

    frame, start, previews = make_frame(3000, 299), time.perf_counter(), []
    with monitored(Monitor(previewer=lambda _: previews.append(time.perf_counter() - start))):
        seconds = timed(*stage_work(frame, [stages.COEFFICIENTS], model=full_model(frame, method="firth")))[0]
    report("Firth with profile intervals, 3,000 × 299", seconds, f"the first rows after {previews[0]:.1f} s")
