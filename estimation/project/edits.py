"""What each gesture in the window does to the analysis."""

from collections.abc import Callable
from itertools import count
from typing import Any

from msgspec.structs import replace

from estimation.analysis.compare import KeptModel
from estimation.analysis.predictions import given_values, spell_value
from estimation.analysis.surface import SurfaceChoice, surface_axes
from estimation.data.simulate import OUTCOME, Simulation
from estimation.data.steps import Rename, StepEdit
from estimation.data.table import Table, find_name
from estimation.model.fit import Fit
from estimation.model.spec import Cluster, Model, Shaped, Term, column_of, expand_terms, parts_of, shapes_of
from estimation.model.variables import Factor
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


def remove_terms(model: Model, terms: list[Term]) -> Model:
    """The interactions that contain a term go with it."""
    kept = [each for each in expand_terms(model) if not any(map(set(each).issuperset, terms))]
    return _with_terms(model, kept, shapes_of(model))


def set_outcome(model: Model | None, name: str) -> Model:
    return replace(remove_terms(model, [(name,)]), outcome=name, event=None) if model else Model(name)


def set_role(model: Model, **roles: Any) -> Model:
    """Set the weights, trials or covariance. A column of counts or of clusters stops being a predictor."""
    for value in roles.values():
        name = value.cluster if isinstance(value, Cluster) else None if "covariance" in roles else value
        if name is not None:
            model = remove_terms(model, [(name,)])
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


def set_scenarios(analysis: Analysis, named: list[tuple[str, dict[str, str | float]]]) -> Analysis:
    return replace(analysis, scenario_names=tuple(n for n, _ in named), scenarios=tuple(s for _, s in named))


def named_scenarios(analysis: Analysis) -> list[tuple[str, dict[str, str | float]]]:
    return [(analysis.scenario_name(place), each) for place, each in enumerate(analysis.scenarios or ({},))]


def add_scenario(analysis: Analysis, values: dict[str, str | float], name: str | None = None) -> Analysis:
    named = named_scenarios(analysis)
    free = (f"Scenario {number}" for number in count(len(named) + 1))
    return set_scenarios(analysis, [*named, (name or next(n for n in free if n not in dict(named)), values)])


def put_on_axis(analysis: Analysis, fit: Fit, name: str) -> Analysis:
    """The coefficient takes the surface's x axis, and the one that was there moves to y."""
    if analysis.profile_of in fit.names:
        return replace(analysis, profile_of=name)
    choice = analysis.surface or SurfaceChoice()
    if len(fit.names) < 2 or name in (axes := surface_axes(fit, choice)):
        return analysis
    return replace(analysis, surface=SurfaceChoice(name, axes[0], choice.kind))


def as_shown(analysis: Analysis, fit: Fit) -> Analysis:
    """The window remembers values and axes of predictors that were unticked. A batch run would refuse them."""
    variables = fit.sample.variables
    scenarios = tuple(
        {
            name: spell_value(variables[name], value) if isinstance(variables[name], Factor) else value
            for name, value in given_values(fit, scenario).items()
        }
        for scenario in analysis.scenarios or ({},)
    )
    surface = analysis.surface
    if surface and not {surface.x, surface.y} <= {None, *fit.names}:
        surface = SurfaceChoice(*surface_axes(fit, surface), surface.kind) if len(fit.names) > 1 else None
    per = {name: unit for name, unit in analysis.per.items() if name in variables}
    return replace(analysis, scenarios=scenarios, surface=surface, per=per)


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
        return rename(each) if isinstance(each, str) else replace(each, column=rename(column_of(each)))

    def of_model(model: Model) -> Model:
        covariance = model.covariance
        return replace(
            model,
            outcome=rename(model.outcome),
            terms=tuple(
                tuple(map(part, parts_of(term))) if isinstance(term, tuple) else part(term) for term in model.terms
            ),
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
