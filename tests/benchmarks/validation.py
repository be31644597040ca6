"""The bootstrap beside rms, and the list of candidates beside separate fits."""

import tempfile
from pathlib import Path

from inference import in_r
from workloads import full_model, make_frame, report, time_stages

from estimation.project import stages
from estimation.project.analysis import Judging


def main():
    frame = make_frame(5000, 10)
    ours, found = time_stages(frame, [stages.VALIDATION], validation=Judging(bootstrap=500))
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "data.csv"), index=False)
        theirs = in_r(path, "rms", "validate(lrm(f, d, x = TRUE, y = TRUE), B = 500)['Dxy', 5]", frame.columns[1:])
    assert theirs is None or abs((theirs[1] + 1) / 2 - found.values["auc"]) < 0.002
    report(
        "500 bootstrap samples of 5,000 × 10",
        ours,
        "R: skipped" if theirs is None else "R, rms",
        None if theirs is None else theirs[0],
    )

    frame = make_frame(20_000, 210)
    model = full_model(frame, terms=tuple(frame.columns[1:11]))
    ours, _ = time_stages(frame, [stages.CANDIDATES], [stages.FIT, stages.COLUMNS], model=model)
    report(
        "200 candidates on 20,000 × 10", ours, "50 of our fits", 50 * time_stages(frame, [stages.FIT], model=model)[0]
    )

    frame = make_frame(1000, 30)
    choices = {"model": full_model(frame, select="backward"), "validation": Judging(bootstrap=500)}
    report(
        "Selection among 30 on 1,000 rows, in 500 bootstrap samples",
        time_stages(frame, [stages.VALIDATION], **choices)[0],
    )
