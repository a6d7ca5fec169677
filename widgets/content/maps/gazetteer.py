"""Places the stores that have a city and no coordinates. A name that could mean two places places none."""

import gzip
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from indicators.arrays import Floats
from indicators.model.dimensions import Store
from themes.land import MAPS

CITY_PEOPLE = 100_000
# A town this much smaller than the city of its name is not what the bare name means.
_FAR_SMALLER = 20
_NEAR_KILOMETRES, _EARTH_KILOMETRES = 3000, 6371


class Town(NamedTuple):
    longitude: float
    latitude: float
    country: str
    people: int


def name_key(name: str) -> str:
    """Xi'an is xian, München munchen, and 上海市 上海."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
    return re.sub("(?<=..)市$", "", letters)


@cache
def _towns() -> Mapping[str, list[Town]]:
    found = defaultdict(list)
    for line in gzip.decompress((MAPS / "cities.tsv.gz").read_bytes()).decode().splitlines():
        longitude, latitude, country, thousands, names = line.split("\t")
        town = Town(float(longitude), float(latitude), country, int(thousands) * 1000)
        for name in names.split():
            found[name].append(town)
    return dict(found)


def locate(stores: Sequence[Store]) -> Floats:
    """Stores × (longitude, latitude). NaN where a store cannot be placed."""
    degrees = np.array([(each.longitude, each.latitude) for each in stores], np.float64).reshape(-1, 2)
    # An empty cell is often saved as zero, and no shop is at 0°, 0°.
    has_own = np.asarray((np.abs(degrees) <= (360, 90)).all(axis=1) & degrees.any(axis=1))
    degrees[~has_own] = np.nan
    in_city = defaultdict(list)
    for number, store in enumerate(stores):
        if store.city:
            in_city[
                store.city, store.region, (store.country or "")[:2] or store.others.get("country", "").upper()
            ].append(number)
    unplaced = {}
    for key, members in in_city.items():
        numbers = np.array(members)
        if has_own[numbers].any():
            degrees[numbers[~has_own[numbers]]] = degrees[numbers[has_own[numbers]][0]]
        else:
            unplaced[key] = numbers
    if unplaced:
        named = {key: _named(key[0], key[2]) for key in in_city}
        sure = [towns[0] for towns in named.values() if len(towns) == 1]
        around = np.vstack([degrees[has_own], np.reshape([each[:2] for each in sure], (-1, 2))])
        settled = [_the_one(towns, around, {each.country for each in sure}) for towns in named.values()]
        countries = {each.country for each in settled if each}
        for key, numbers in unplaced.items():
            if town := _the_one(named[key], around, countries):
                degrees[numbers] = town[:2]
    return degrees


def _named(city: str, country: str) -> list[Town]:
    towns = _towns().get(name_key(city), [])
    return [each for each in towns if each.country == country] or towns


def _the_one(towns: list[Town], around: Floats, countries: set[str]) -> Town | None:
    """Of several, the only one near the chain, if it is also the largest or in a country of the chain's."""
    if len(towns) < 2:
        return next(iter(towns), None)
    near = [each for each in towns if not len(around) or _kilometres(each, around) < _NEAR_KILOMETRES]
    most = max((each.people for each in near), default=0)
    near = [each for each in near if each.people >= min(CITY_PEOPLE, most / _FAR_SMALLER)]
    is_plain = len(near) == 1 and (near[0].country in countries or most == max(each.people for each in towns))
    return near[0] if is_plain else None


def _kilometres(town: Town, places: Floats) -> float:
    """To the nearest of them."""
    (east, north), (easts, norths) = np.radians(town[:2]), np.radians(places.T)
    cosine = np.sin(north) * np.sin(norths) + np.cos(north) * np.cos(norths) * np.cos(east - easts)
    return float(_EARTH_KILOMETRES * np.arccos(min(cosine.max(), 1)))
