"""Labelled features on the grid of `rasters.TRANSFORM`."""

import json

from rasters import TRANSFORM


def place(row, column):
    return [TRANSFORM[0] + 30 * column, TRANSFORM[3] - 30 * row]


def box(top, bottom, left, right):
    corners = (top, left), (top, right), (bottom, right), (bottom, left), (top, left)
    return {"type": "Polygon", "coordinates": [[place(*corner) for corner in corners]]}


def point(row, column):
    return {"type": "Point", "coordinates": place(row + 0.5, column + 0.5)}


def write_features(path, labelled, field="class", crs="EPSG:32611"):
    """`labelled` holds pairs of a shape and its label."""
    features = [
        {"type": "Feature", "geometry": shape, "properties": {field: label}}
        for shape, label in labelled
    ]
    named = {"type": "name", "properties": {"name": crs}}
    content = {"type": "FeatureCollection", "crs": named, "features": features}
    path.write_text(json.dumps(content), encoding="utf-8")
    return str(path)
