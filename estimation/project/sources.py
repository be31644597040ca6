"""Where the rows come from: a file, pasted text or a simulation; and the truth that a study draws from."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from estimation.analysis.likelihood.span import true_coefficients
from estimation.analysis.study.world import Likeness, World, draw_dataset
from estimation.data.dataset import Dataset
from estimation.data.preparing.prepare import prepare
from estimation.data.preparing.steps import Step, made_by
from estimation.data.simulate import Simulation, simulate
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.inference import chosen_inference
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from estimation.project.analysis import Analysis, DataSource
from estimation.project.edits import spelled_as_in
from estimation.project.project import Project

# So many rows stand in for the predictors' distribution; their own spread is then right to about 0.2%.
_POOL_ROWS = 150_000


def load(source: DataSource) -> Dataset:
    if source.simulate:
        return simulate(source.simulate)
    from estimation.data.reading.files import read_file, read_pasted  # the readers' libraries load slowly

    table = read_file(Path(source.path), source) if source.path else read_pasted(source.pasted or "", source)
    return Dataset(table, len(table))


def load_project(analysis: Analysis) -> Project:
    source = load(analysis.data)
    with suppress(InputError):  # the Checks tab then says why
        return Project(analysis, source, load_other(analysis.judging.source))
    return Project(analysis, source)


def load_other(source: DataSource | None) -> Dataset | None:
    return load(source) if source else None


def respelled(project: Project) -> Project:
    """With each column named as the table spells it, so that controls can compare names."""
    made = [made_by(step) for step in project.analysis.prepare]
    names = list(dict.fromkeys([*project.source.table.names, *filter(None, made)]))
    return project.with_analysis(spelled_as_in(project.analysis, names))


def prepared(dataset: Dataset, steps: Sequence[Step]) -> Dataset:
    return dataset.prepared(prepare(dataset.table, steps))


def origin(dataset: Dataset, like: Likeness | None) -> World | None:
    if like is None:
        return None
    chosen_inference(like.model).require("simulation")
    fit = fit_model(select_sample(dataset.table, like.model))
    return World(fit, fit.beta).changed(like.truth)


def analysed(dataset: Dataset, world: World | None, like: Likeness | None) -> Dataset:
    return draw_dataset(world, like.rows, like.seed) if world and like else dataset


def world(
    dataset: Dataset, like: World | None, simulation: Simulation | None, steps: Sequence[Step], model: Model | None
) -> World:
    """Real data lend their rows and their fitted coefficients; simulated data, their own truth."""
    if model is None:
        raise InputError("Choose an outcome first.")
    chosen_inference(model).require("simulation")
    if like:
        dataset = draw_dataset(like, _POOL_ROWS, 0)
    elif simulation:
        dataset = prepared(simulate(replace(simulation, rows=_POOL_ROWS, seed=0)), steps)
    pool = fit_model(select_sample(dataset.table, replace(model, covariance="model")))
    if dataset.true_log_odds is None:
        return World(pool, pool.beta)
    truth = true_coefficients(dataset, pool)
    if truth is None:
        raise InputError(
            "This model cannot express the truth that the data were simulated from, so its coefficients have no "
            "true values to compare with. Use the simulation’s own outcome, predictors and interactions."
        )
    return World(pool, truth)
