"""Every view, in the order in which a tab, a section of a report and a batch run take them."""

from estimation.project.views.account import Account
from estimation.project.views.answer import Answer
from estimation.project.views.average_effects import AverageEffects
from estimation.project.views.between_groups import BetweenGroups
from estimation.project.views.calibration import Calibration
from estimation.project.views.choosing import Aucs, Candidates, Selection
from estimation.project.views.coefficients import CoefficientTable
from estimation.project.views.columns import Columns
from estimation.project.views.cross_check import CrossCheck
from estimation.project.views.crude import Crude
from estimation.project.views.curves import Curves
from estimation.project.views.discrimination import Discrimination
from estimation.project.views.exact_coverage import ExactCoverage
from estimation.project.views.forest import Forest
from estimation.project.views.groups import Groups
from estimation.project.views.handover import Drivers, Equation, Points
from estimation.project.views.histogram import Histogram
from estimation.project.views.imputation import Imputation
from estimation.project.views.influence import Influence
from estimation.project.views.likelihood import Likelihood
from estimation.project.views.linearity import Linearity
from estimation.project.views.main_effect import MainEffect
from estimation.project.views.matched_sets import MatchedSets
from estimation.project.views.missing import LeftOut, Missing
from estimation.project.views.models import Models
from estimation.project.views.notes import Notes
from estimation.project.views.overlap import Overlap
from estimation.project.views.power import Power
from estimation.project.views.ratio_curves import RatioCurves
from estimation.project.views.scenarios import Scenarios
from estimation.project.views.sensitivity import Sensitivity
from estimation.project.views.subgroups import Subgroups
from estimation.project.views.table_one import TableOne
from estimation.project.views.term_tests import TermTests
from estimation.project.views.trust import Trust
from estimation.project.views.usefulness import DecisionCurve, Gains
from estimation.project.views.view import Place, View
from estimation.project.views.words import Words

VIEWS: tuple[View, ...] = (
    Columns(),
    TableOne(),
    Account(),
    Missing(),
    LeftOut(),
    Answer(),
    Notes(),
    MainEffect(),
    Crude(),
    CoefficientTable(),
    TermTests(),
    Forest(),
    MatchedSets(),
    CrossCheck(),
    Likelihood(),
    Histogram(),
    Curves(),
    AverageEffects(),
    Groups(),
    Subgroups(),
    Scenarios(),
    RatioCurves(),
    BetweenGroups(),
    Words(),
    Equation(),
    Points(),
    Drivers(),
    Discrimination(),
    Calibration(),
    Gains(),
    DecisionCurve(),
    Linearity(),
    Influence(),
    Overlap(),
    Imputation(),
    Models(),
    Sensitivity(),
    Aucs(),
    Candidates(),
    Selection(),
    Trust(),
    Power(),
    ExactCoverage(),
)


def views_at(place: Place) -> list[View]:
    return sorted((view for view in VIEWS if view.place == place), key=lambda view: view.comes_last_in_tab)
