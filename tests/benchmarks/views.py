"""The wait for every view of every design in the window, and for its report. No peer: this finds the slow spots."""

import msgspec
from designs import grouped, matched, surveyed
from imputation import with_gaps
from window import watched_window
from workloads import full_model, make_frame

from estimation.model.spec import Cluster, Impute


def studies(rows):
    frame = make_frame(rows, 6, (2, 4, 12), seed=9)
    yield "cases", frame, full_model(frame, exposure="f0")
    yield "selection", frame, full_model(frame, select="backward")
    clustered, model = grouped(rows)
    yield "clusters", clustered, msgspec.structs.replace(model, random_intercept=None, covariance=Cluster("g"))
    yield "random intercept", clustered, model
    yield "survey", *surveyed(rows)
    yield "matched", *matched(rows)
    yield "imputed", (gappy := with_gaps(rows)), full_model(gappy, impute=Impute(20), exposure="f0")


def waits(app, path):
    from PySide6.QtWidgets import QTabBar

    yield "open", app.open(path)
    tabs = app.window.workspace.tabs
    for place in filter(tabs.isTabEnabled, range(1, tabs.count())):
        yield tabs.tabText(place), app.do(lambda place=place: tabs.setCurrentIndex(place))
        for bar in (each for each in tabs.currentWidget().findChildren(QTabBar) if each.isVisible()):
            for view in range(1, bar.count()):
                if bar.isTabEnabled(view) and bar.isTabVisible(view):
                    yield bar.tabText(view), app.do(lambda bar=bar, view=view: bar.setCurrentIndex(view))
    yield "Word", app.do(lambda: app.window.saving.save_report(path.with_suffix(".docx")))


def main(sizes=(1000, 50_000)):
    print("| Study | Views | The longest waits, in ms | The longest stall |\n|---|---|---|---|")
    with watched_window() as (app, folder):
        for rows in sizes:
            for name, frame, model in studies(rows):
                frame.round(4).to_csv(folder / "data.csv", index=False)
                (path := folder / "a.json").write_bytes(
                    msgspec.json.encode({"data": {"path": "data.csv"}, "model": model})
                )
                found = dict(waits(app, path))
                slowest = sorted(found, key=lambda view: -found[view][0])[:4]
                worst = max(found, key=lambda view: found[view][1])
                told = ", ".join(f"{view} {1000 * found[view][0]:,.0f}" for view in slowest)
                print(f"| {rows:,} {name} | {len(found)} | {told} | {worst} {1000 * found[worst][1]:.0f} |", flush=True)
