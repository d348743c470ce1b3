"""Recognizing a quantity that a translator has converted to another unit."""

from itertools import product
from math import isclose

from smtmwe.translation.quantities.parsing import Quantity
from smtmwe.translation.quantities.units import get_dimensions

_SIZE_BY_UNIT = {
    "area-acre": 4046.86,
    "area-hectare": 1e4,
    "area-square-foot": 0.092903,
    "area-square-kilometer": 1e6,
    "area-square-meter": 1.0,
    "area-square-mile": 2_589_988.0,
    "duration-day": 86_400.0,
    "duration-hour": 3600.0,
    "duration-millisecond": 1e-3,
    "duration-minute": 60.0,
    "duration-month": 2_629_800.0,
    "duration-second": 1.0,
    "duration-week": 604_800.0,
    "duration-year": 31_557_600.0,
    "length-centimeter": 0.01,
    "length-foot": 0.3048,
    "length-inch": 0.0254,
    "length-kilometer": 1e3,
    "length-meter": 1.0,
    "length-mile": 1609.344,
    "length-millimeter": 1e-3,
    "length-yard": 0.9144,
    "mass-gram": 1e-3,
    "mass-kilogram": 1.0,
    "mass-microgram": 1e-9,
    "mass-milligram": 1e-6,
    "mass-ounce": 0.0283495,
    "mass-pound": 0.453592,
    "mass-tonne": 1e3,
    "speed-kilometer-per-hour": 1 / 3.6,
    "speed-meter-per-second": 1.0,
    "speed-mile-per-hour": 0.44704,
    "temperature-celsius": 1.0,
    "temperature-fahrenheit": 5 / 9,
    "volume-fluid-ounce": 0.0295735,
    "volume-gallon": 3.78541,
    "volume-liter": 1.0,
    "volume-milliliter": 1e-3,
}
"""Each unit as a multiple of the base unit of its dimension."""
_ZERO_POINT_BY_UNIT = {"temperature-fahrenheit": 32.0}
_RELATIVE_TOLERANCE = 0.05
"""Translators round: 400 °F is 204 °C, and a recipe says 200 °C."""


def is_conversion(source: Quantity, target: Quantity) -> bool:
    """Return whether `target` is `source` in another unit, apart from rounding."""
    if not source.unit_ids.isdisjoint(target.unit_ids):
        return False
    return any(
        get_dimensions(frozenset([source_unit])) == get_dimensions(frozenset([target_unit]))
        and isclose(source_value, target_value, rel_tol=_RELATIVE_TOLERANCE, abs_tol=1e-12)
        for (source_unit, source_value), (target_unit, target_value) in product(
            _list_base_values(source), _list_base_values(target)
        )
    )


def _list_base_values(quantity: Quantity) -> list[tuple[str, float]]:
    """Return each unit that `quantity` may have, with the resulting value in the base unit."""
    sign = -1 if quantity.is_negative else 1
    return [
        (unit, (sign * float(value) - _ZERO_POINT_BY_UNIT.get(unit, 0)) * _SIZE_BY_UNIT[unit])
        for unit in quantity.unit_ids & _SIZE_BY_UNIT.keys()
        for value in quantity.scaled_values
    ]
