"""Changes to a model's specification, each giving a new one."""

from typing import Any

from msgspec.structs import replace

from estimation.model.roles import role_columns
from estimation.model.spec import Model, Shaped, Term, expand_terms, shapes_of


def _with_terms(model: Model, terms: list[Term], shapes: dict[str, Shaped]) -> Model:
    return replace(model, terms=tuple(term if len(term) > 1 else shapes.get(term[0], term[0]) for term in terms))


def add_terms(model: Model, terms: list[Term]) -> Model:
    grown = replace(model, terms=(*model.terms, *terms))
    return _with_terms(model, list(expand_terms(grown)), shapes_of(model))


def remove_terms(model: Model, terms: list[Term]) -> Model:
    """The interactions that contain a term go with it."""
    names, products = {term[0] for term in terms if len(term) == 1}, [term for term in terms if len(term) > 1]
    kept = [
        each for each in expand_terms(model) if names.isdisjoint(each) and not any(map(set(each).issuperset, products))
    ]
    model = set_main(model, None) if (model.exposure,) in terms else model
    return _with_terms(model, kept, shapes_of(model))


def set_outcome(model: Model | None, name: str) -> Model:
    return replace(remove_terms(model, [(name,)]), outcome=name, event=None) if model else Model(name)


def set_roles(model: Model, **choices: Any) -> Model:
    """A column whose new role rules it out as a predictor stops being one, and an imputation that is ruled out goes."""
    changed = replace(model, **choices)
    changed = changed if changed.can_impute else replace(changed, impute=None)
    return remove_terms(changed, [(name,) for role, name in role_columns(changed).items() if role.is_exclusive])


def as_single_cases(model: Model) -> Model:
    return replace(without_design(model), weights=None, trials=None)


def without_design(model: Model) -> Model:
    """Counts and totals stay."""
    return replace(model, covariance="auto", survey=None, matched=None, random_intercept=None, sampled_by_outcome=None)


def set_design(model: Model, **choices: Any) -> Model:
    """One of the designs that have no Firth's method, in place of any other."""
    return set_roles(without_design(model), method="auto", **choices)


def set_shape(model: Model, shaped: Shaped) -> Model:
    shapes = shapes_of(model) | {shaped.column: shaped}
    shapes = {name: each for name, each in shapes.items() if each.shape != "linear"}
    categorical = {name: level for name, level in model.categorical.items() if name != shaped.column}
    return replace(_with_terms(model, list(expand_terms(model)), shapes), categorical=categorical)


def set_reference(model: Model, name: str, level: str | None) -> Model:
    plain = set_shape(model, Shaped(name))
    return replace(plain, categorical={**plain.categorical, name: level})


def set_main(model: Model, name: str | None) -> Model:
    return replace(model, exposure=name, randomised=model.randomised and name == model.exposure)


def with_only(model: Model, name: str) -> Model:
    """That column alone, as categories. Any imputation still draws on the other predictors."""
    others = tuple(term[0] for term in expand_terms(model) if len(term) == 1)
    impute = model.impute and replace(model.impute, auxiliary=(*model.impute.auxiliary, *others))
    categorical = {name: None, **model.categorical}
    return replace(set_main(model, None), terms=(name,), categorical=categorical, impute=impute, select=None)
