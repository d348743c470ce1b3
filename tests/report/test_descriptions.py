"""The descriptions of systems on the HTML page."""

from smtmwe.experiment.strategies import STRATEGIES
from smtmwe.report.descriptions import describe_system


def test_every_strategy_has_a_description():
    assert [name for name in STRATEGIES if not describe_system(name)] == []
