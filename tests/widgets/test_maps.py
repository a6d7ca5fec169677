from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF, Qt

from indicators.model.dimensions import Store
from themes.land import WORLD
from widgets.content.maps.frame import Frame, unbroken
from widgets.content.maps.gazetteer import locate
from widgets.content.maps.labels import place_labels


def placed(*cities, **others):
    found = locate([Store(each, each, city=each, others=others) for each in cities])
    return {
        city: None if np.isnan(east) else (round(north), round(east))
        for city, (east, north) in zip(cities, found.tolist(), strict=True)
    }


def test_a_city_is_placed_by_any_of_its_usual_names():
    assert set(placed("Munich", "München", " MUNCHEN ", "慕尼黑").values()) == {(48, 12)}
    assert set(placed("Xi'an", "Xian", "西安", "西安市").values()) == {(34, 109)}


def test_a_name_that_could_mean_two_places_places_none():
    found = placed("Shanghai", "Suzhou", "Fuzhou", "苏州", "宿州", "Atlantis Mall")
    assert [found[each] for each in ("Suzhou", "Fuzhou", "Atlantis Mall")] == [None] * 3
    assert (found["苏州"], found["宿州"]) == ((31, 121), (34, 117))
    assert placed("London") == {"London": None}
    found = placed("Chicago", "Seattle", "London", "Portland")
    assert [city for city, place in found.items() if place] == ["Chicago", "Seattle"]


def test_the_rest_of_the_chain_or_a_country_settles_which_is_meant():
    found = placed("Edinburgh", "Leeds", "Cardiff", "London", "Perth")
    assert (found["London"], found["Perth"]) == ((52, 0), (56, -3))
    assert all(placed("Berlin", "Madrid", "Roma", "København", "Genève", "Valencia", "Córdoba").values())
    assert placed("London", country="ca") == {"London": (43, -81)}


def test_a_store_stands_with_its_citys_others_and_never_at_zero():
    stores = [
        Store("1", "1", city="Suzhou", latitude=31.3, longitude=120.6),
        Store("2", "2", city="Suzhou", latitude=0, longitude=0),
        Store("3", "3", latitude=120.6, longitude=31.3),
    ]
    assert np.array_equal(locate(stores), [[120.6, 31.3], [120.6, 31.3], [np.nan] * 2], equal_nan=True)


@pytest.mark.parametrize(
    ("land", "sea"),
    [
        ([(175.3, -37.8), (178.0, -17.8), (-172.4, -13.6)], (-178, -28)),
        ([(2.35, 48.85), (-3.7, 40.4), (18.0, 59.5)], (-5, 45.5)),
        ([(-150, 63), (175, 66), (-177, 67)], (-178, 63.5)),
        ([(-100, 40), (20, 5), (135, -25), (90, 50)], (80, -10)),
    ],
    ids=["the Pacific", "Europe", "the Bering Strait", "the world"],
)
def test_stores_anywhere_are_in_the_frame_and_on_its_land(land, sea):
    degrees = unbroken(np.array([*land, sea], float))
    frame = Frame.fitting(degrees, (50, 50, 1900, 1100))
    points = frame.project(degrees)
    assert ((points > 49) & (points < (1951, 1151))).all()
    assert (np.ptp(points, axis=0) > (1899, 1099)).any()
    shapes = [
        QPolygonF([QPointF(*point) for point in line.tolist()])
        for line in frame.in_view(WORLD.lines(frame.degrees_in_view), 2000, 1200)
    ]
    on_land = [
        any(each.containsPoint(QPointF(*point), Qt.OddEvenFill) for each in shapes) for point in points
    ]
    assert on_land == [True] * len(land) + [False]


def test_the_date_line_is_crossed_the_short_way():
    assert np.ptp(unbroken(np.array([[178.0, 0], [-172, 0]]))[:, 0]) == 10


def distance(one, other):
    across = max(one[0] - other[2], other[0] - one[2], 0)
    return (across**2 + max(one[1] - other[3], other[1] - one[3], 0) ** 2) ** 0.5


@given(
    st.lists(
        st.tuples(st.integers(200, 700), st.integers(100, 300), st.integers(6, 120)), min_size=1, max_size=25
    )
)
def test_no_label_meets_another_or_sits_nearer_another_marker(pillars):
    markers = [(x, y, x + 6, y + height) for x, y, height in pillars]
    wanted = [(number, 60 + number * 7, 32) for number in range(len(markers))]
    labels = place_labels(np.array(markers, float), wanted, np.array([0, 0, 900, 500]), 99)
    assert len(markers) > 1 or labels
    assert all(distance(one, other) > 0 for one, other in combinations(labels.values(), 2))
    for number, label in labels.items():
        own, others = distance(label, markers[number]), markers[:number] + markers[number + 1 :]
        assert 0 < own < 8
        assert all(own < distance(label, each) for each in others)
