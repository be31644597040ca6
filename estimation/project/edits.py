"""What each gesture in the window does to the analysis."""

from collections.abc import Callable
from itertools import chain, count
from typing import Any

from msgspec.structs import replace

from estimation.analysis.predictions import given_values, spell_value
from estimation.analysis.study.world import Likeness
from estimation.analysis.surface import SurfaceChoice, surface_axes
from estimation.data.dataset import SIMULATED_OUTCOME
from estimation.data.levels import find_level
from estimation.data.preparing.sequence import renamed
from estimation.data.preparing.steps import Condition, Levels, Rename, StepEdit, made_by
from estimation.data.simulate import Simulation
from estimation.data.table import find_name
from estimation.model.design.variables import Factor
from estimation.model.fitted import Fit
from estimation.model.inference import chosen_inference
from estimation.model.roles import role_columns
from estimation.model.sample.sample import Sample
from estimation.model.spec import Model, Shaped, column_of
from estimation.project.analysis import PROFILES, Analysis, DataSource, Judging
from estimation.values import Choice


def simulated(simulation: Simulation) -> Analysis:
    """Simulated data open with the model that made them."""
    terms = tuple(predictor.name for predictor in simulation.predictors)
    products = tuple(pair.columns for pair in simulation.interactions)
    return Analysis(DataSource(simulate=simulation), Model(SIMULATED_OUTCOME, "1", (*terms, *products)))


def simulated_like(analysis: Analysis, likeness: Likeness) -> Analysis:
    """The new rows are single, independent observations."""
    plain = replace(likeness.model, weights=None, trials=None, covariance="auto")
    return replace(with_model(analysis, plain), like=likeness)


def back_to_the_data(analysis: Analysis) -> Analysis:
    return replace(with_model(analysis, analysis.like.model), like=None) if analysis.like else analysis


def set_profiles(analysis: Analysis, wanted: bool) -> Analysis:
    others = tuple(each for each in analysis.compute if each != PROFILES)
    return replace(analysis, compute=(*others, PROFILES) if wanted else others)


def with_model(analysis: Analysis, model: Model) -> Analysis:
    """A zoom belongs to the fit that it was made on, and robust errors rule out what rests on the likelihood."""
    surface = analysis.surface and replace(analysis.surface, x_range=None, y_range=None)
    if (old := analysis.model) and (old.outcome != model.outcome or old.event not in (None, model.event)):
        analysis = replace(analysis, event_is="")  # it was the name of another event
    analysis = replace(analysis, model=model, surface=surface)
    if not chosen_inference(model).offers("profiles"):
        analysis = replace(set_profiles(analysis, False), profile_of=None)
    return analysis


def set_scenario_value(analysis: Analysis, name: str, value: str | float) -> Analysis:
    scenarios, place = list(analysis.scenarios or ({},)), analysis.scenario_place
    scenarios[place] = {**scenarios[place], name: value}
    return replace(analysis, scenarios=tuple(scenarios))


def set_scenarios(analysis: Analysis, named: list[tuple[str, dict[str, str | float]]]) -> Analysis:
    return replace(analysis, scenario_names=tuple(n for n, _ in named), scenarios=tuple(s for _, s in named))


def named_scenarios(analysis: Analysis) -> list[tuple[str, dict[str, str | float]]]:
    return [(analysis.scenario_name(place), each) for place, each in enumerate(analysis.scenarios or ({},))]


def add_scenario(analysis: Analysis, values: dict[str, str | float], name: str | None = None) -> Analysis:
    named = named_scenarios(analysis)
    numbered = (
        f"{name} ({number})" if name else f"Scenario {number}" for number in count(2 if name else len(named) + 1)
    )
    free = next(each for each in chain([name] if name else [], numbered) if each not in dict(named))
    analysis = replace(analysis, current_scenario=len(named))
    return set_scenarios(analysis, [*named, (free, values)])


def put_on_axis(analysis: Analysis, fit: Fit, name: str) -> Analysis:
    """The coefficient takes the surface's x axis, and the one that was there moves to y."""
    if analysis.profile_of in fit.names:
        return replace(analysis, profile_of=name)
    choice = analysis.surface or SurfaceChoice()
    if len(fit.finite_names) < 2 or name not in fit.finite_names:
        return replace(analysis, profile_of=name) if fit.inference.offers("profiles") else analysis
    if name in (axes := surface_axes(fit, choice)):
        return analysis
    return replace(analysis, surface=SurfaceChoice(name, axes[0], choice.kind))


def as_shown(analysis: Analysis, fit: Fit) -> Analysis:
    """The window remembers choices about predictors that were unticked. A batch run would refuse them."""
    variables = fit.variables
    scenarios = tuple(
        {
            name: spell_value(variables[name], value) if isinstance(variables[name], Factor) else value
            for name, value in given_values(fit, scenario).items()
        }
        for scenario in analysis.scenarios or ({},)
    )
    surface = analysis.surface if len(fit.finite_names) > 1 else None
    if surface and not {surface.x, surface.y} <= {None, *fit.finite_names}:
        surface = SurfaceChoice(*surface_axes(fit, surface), surface.kind)
    per = {name: unit for name, unit in analysis.per.items() if name in variables}
    subgroups = analysis.subgroups if fit.sample.main in fit.predictors else ()
    shown = replace(analysis, scenarios=scenarios, surface=surface, per=per, subgroups=subgroups)
    return with_event_fixed(shown, fit.sample)


def with_event_fixed(analysis: Analysis, shown: Sample) -> Analysis:
    """An event that was chosen by default becomes the user's own once it has been shown, so that nothing flips it."""

    def fixed(model: Model) -> Model:
        is_open = model.event is None and model.trials is None and model.outcome == shown.model.outcome
        return replace(model, event=shown.event) if is_open else model

    return with_models(analysis, fixed)


def apply(analysis: Analysis, change: Choice) -> Analysis:
    """Carry out a remedy, or any other change of the model or the steps."""
    if isinstance(change, Model):
        return with_model(analysis, change)
    if isinstance(change, Judging):
        return replace(analysis, validation=None if change == Judging() else change)
    assert isinstance(change, StepEdit)
    steps = analysis.prepare
    start = len(steps) if change.position is None else change.position
    removed, later = steps[start : start + change.remove], steps[start + change.remove :]
    if len(removed) == len(change.insert) == 1 and (old := made_by(removed[0])) and (new := made_by(change.insert[0])):
        renames = {old: new}
    else:
        renames = {step.name: step.column for step in removed if isinstance(step, Rename)}
        renames |= {step.column: step.name for step in change.insert if isinstance(step, Rename)}
    later = tuple(renamed(step, lambda name: renames.get(name, name)) for step in later) if renames else later
    analysis = replace(analysis, prepare=(*steps[:start], *change.insert, *later))
    analysis = _renamed(analysis, lambda name: renames.get(name, name)) if renames else analysis
    undone = [
        (step, {new: old for old, new in reversed(step.rename.items())}) for step in removed if isinstance(step, Levels)
    ]
    for step, names in (*undone, *((step, step.rename) for step in change.insert if isinstance(step, Levels))):
        for column in step.columns:
            analysis = _relevelled(analysis, column, names)
    model = analysis.model
    return with_model(analysis, replace(model, trials=change.trials or model.trials)) if model else analysis


def _relevelled(analysis: Analysis, column: str, names: dict[str, str]) -> Analysis:
    """The event, the reference and the scenarios follow their levels to new names."""

    def level(value: Any) -> Any:
        place = None if value is None else find_level(value, tuple(names))
        return value if place is None else list(names.values())[place]

    def values(mapping: dict[str, Any]) -> dict[str, Any]:
        return {name: level(value) if name == column else value for name, value in mapping.items()}

    def of_model(model: Model) -> Model:
        event = level(model.event) if model.outcome == column else model.event
        return replace(model, event=event, categorical=values(model.categorical))

    if isinstance(rule := analysis.judging.hold_out, Condition) and rule.column == column:
        rule = replace(rule, values=tuple(map(level, rule.values)))
        analysis = replace(analysis, validation=replace(analysis.judging, hold_out=rule))
    return replace(with_models(analysis, of_model), scenarios=tuple(map(values, analysis.scenarios)))


def with_models(analysis: Analysis, change: Callable[[Model], Model]) -> Analysis:
    return replace(
        analysis,
        model=analysis.model and change(analysis.model),
        like=analysis.like and replace(analysis.like, model=change(analysis.like.model)),
        kept=tuple(replace(each, model=change(each.model)) for each in analysis.kept),
    )


def spelled_as_in(analysis: Analysis, names: list[str]) -> Analysis:
    def respell(name: str) -> str:
        place = find_name(name, names)
        return name if place is None else names[place]

    return _renamed(analysis, respell)


def _renamed(analysis: Analysis, rename: Callable[[str], str]) -> Analysis:
    def keys(mapping: dict[str, Any]) -> dict[str, Any]:
        return {rename(name): value for name, value in mapping.items()}

    def one(name: str | None) -> str | None:
        return name and rename(name)

    def part(each: str | Shaped) -> str | Shaped:
        return rename(each) if isinstance(each, str) else replace(each, column=rename(column_of(each)))

    def of_model(model: Model) -> Model:
        for role, name in role_columns(model).items():
            model = role.assign(model, rename(name))
        terms = (tuple(map(part, term)) if isinstance(term, tuple) else part(term) for term in model.terms)
        impute = model.impute and replace(model.impute, auxiliary=tuple(map(rename, model.impute.auxiliary)))
        exposure = model.exposure and rename(model.exposure)
        return replace(model, terms=tuple(terms), categorical=keys(model.categorical), impute=impute, exposure=exposure)

    return replace(
        with_models(analysis, of_model),
        subgroups=tuple(map(rename, analysis.subgroups)),
        groups=analysis.groups
        and replace(analysis.groups, by=one(analysis.groups.by), split=one(analysis.groups.split)),
        table_one=(table := analysis.table_one)
        and replace(
            table,
            by=one(table.by),
            columns=tuple(map(rename, table.columns)),
            medians=tuple(map(rename, table.medians)),
        ),
        validation=replace(analysis.judging, hold_out=replace(rule, column=rename(rule.column)))
        if isinstance(rule := analysis.judging.hold_out, Condition)
        else analysis.validation,
        split_by=analysis.split_by and rename(analysis.split_by),
        per=keys(analysis.per),
        ratio_against=keys(analysis.ratio_against),
        scenarios=tuple(map(keys, analysis.scenarios)),
    )
