"""What each gesture in the window does to the analysis."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from estimation.analysis.compare import KeptModel
from estimation.data.simulate import OUTCOME, Simulation
from estimation.data.steps import Rename, StepEdit
from estimation.data.table import Table, find_name
from estimation.model.spec import Cluster, Model, Shaped, Term, column_of, expand_terms, parts_of, shapes_of
from estimation.project.analysis import Analysis, DataSource, Extra
from estimation.values import Choice


def simulated(simulation: Simulation) -> Analysis:
    """Simulated data open with the model that made them."""
    terms = tuple(predictor.name for predictor in simulation.predictors)
    return Analysis(DataSource(simulate=simulation), Model(OUTCOME, "1", terms))


def _with_terms(model: Model, terms: list[Term], shapes: dict[str, Shaped]) -> Model:
    return replace(model, terms=tuple(term if len(term) > 1 else shapes.get(term[0], term[0]) for term in terms))


def add_terms(model: Model, terms: list[Term]) -> Model:
    grown = replace(model, terms=(*model.terms, *terms))
    return _with_terms(model, list(expand_terms(grown)), shapes_of(model))


def remove_term(model: Model, term: Term) -> Model:
    """The interactions that contain the term go with it."""
    return _with_terms(model, [each for each in expand_terms(model) if not set(term) <= set(each)], shapes_of(model))


def set_outcome(model: Model | None, name: str) -> Model:
    return replace(remove_term(model, (name,)), outcome=name, event=None) if model else Model(name)


def set_role(model: Model, **roles: Any) -> Model:
    """Set the weights, trials or covariance. A column of counts or of clusters stops being a predictor."""
    for value in roles.values():
        name = value.cluster if isinstance(value, Cluster) else None if "covariance" in roles else value
        if name is not None:
            model = remove_term(model, (name,))
    return replace(model, **roles)


def set_shape(model: Model, shaped: Shaped) -> Model:
    shapes = shapes_of(model) | {shaped.column: shaped}
    shapes = {name: each for name, each in shapes.items() if each.shape != "linear"}
    categorical = {name: level for name, level in model.categorical.items() if name != shaped.column}
    return replace(_with_terms(model, list(expand_terms(model)), shapes), categorical=categorical)


def set_reference(model: Model, name: str, level: str | None) -> Model:
    plain = set_shape(model, Shaped(name))
    return replace(plain, categorical={**plain.categorical, name: level})


def set_extra(analysis: Analysis, extra: Extra, wanted: bool) -> Analysis:
    others = tuple(each for each in analysis.compute if each != extra)
    return replace(analysis, compute=(*others, extra) if wanted else others)


def with_model(analysis: Analysis, model: Model) -> Analysis:
    """A zoom belongs to the fit that it was made on, and robust errors rule out what rests on the likelihood."""
    surface = analysis.surface and replace(analysis.surface, x_range=None, y_range=None)
    analysis = replace(analysis, model=model, surface=surface)
    if model.covariance != "model":
        analysis = replace(set_extra(analysis, "profile_intervals", False), profile_of=None)
    return analysis


def set_scenario_value(analysis: Analysis, place: int, name: str, value: str | float) -> Analysis:
    scenarios = list(analysis.scenarios or ({},))
    scenarios[place] = {**scenarios[place], name: value}
    return replace(analysis, scenarios=tuple(scenarios))


def keep_model(analysis: Analysis, name: str) -> Analysis:
    assert analysis.model
    others = tuple(each for each in analysis.kept if each.name != name)
    return replace(analysis, kept=(*others, KeptModel(name, analysis.model)))


def apply(analysis: Analysis, change: Choice) -> Analysis:
    """Carry out a remedy, or any other change of the model or the steps."""
    if isinstance(change, Model):
        return with_model(analysis, change)
    assert isinstance(change, StepEdit)
    steps = analysis.prepare
    start = len(steps) if change.position is None else change.position
    removed, later = steps[start : start + change.remove], steps[start + change.remove :]
    renames = {step.name: step.column for step in removed if isinstance(step, Rename)}
    renames |= {step.column: step.name for step in change.insert if isinstance(step, Rename)}
    analysis = replace(analysis, prepare=(*steps[:start], *change.insert, *later))
    analysis = _renamed(analysis, lambda name: renames.get(name, name)) if renames else analysis
    return with_model(analysis, analysis.model) if analysis.model else analysis


def spelled_as_in(analysis: Analysis, table: Table) -> Analysis:
    """The analysis with each column named as the table spells it, so that controls can compare names."""

    def respell(name: str) -> str:
        place = find_name(name, table.names)
        return name if place is None else table.names[place]

    return _renamed(analysis, respell)


def _renamed(analysis: Analysis, rename: Callable[[str], str]) -> Analysis:
    def keys(mapping: dict[str, Any]) -> dict[str, Any]:
        return {rename(name): value for name, value in mapping.items()}

    def part(each: str | Shaped) -> str | Shaped:
        return rename(each) if isinstance(each, str) else msgspec.structs.replace(each, column=rename(column_of(each)))

    def of_model(model: Model) -> Model:
        covariance = model.covariance
        return replace(
            model,
            outcome=rename(model.outcome),
            terms=tuple(tuple(map(part, parts_of(term))) if isinstance(term, tuple) else part(term) for term in model.terms),
            categorical=keys(model.categorical),
            weights=model.weights and rename(model.weights),
            trials=model.trials and rename(model.trials),
            covariance=Cluster(rename(covariance.cluster)) if isinstance(covariance, Cluster) else covariance,
        )

    return replace(
        analysis,
        model=analysis.model and of_model(analysis.model),
        per=keys(analysis.per),
        scenarios=tuple(map(keys, analysis.scenarios)),
        kept=tuple(KeptModel(each.name, of_model(each.model)) for each in analysis.kept),
    )
