"""Programs' own printed forms of eigenvectors, rewritten as plain labelled tables."""

from __future__ import annotations

import csv
import re


def as_plain_table(text: str) -> tuple[str, bool]:
    """Also whether it had rows and columns of weights. Other text is returned as it is."""
    for reader in (_grass_i_pca, _grass_eigensystem, _arcgis, _matlab_wrapped, _contribution_table):
        rows = reader(text)
        if rows:
            return "\n".join("\t".join(row) for row in rows), reader not in (
                _grass_eigensystem,
                _contribution_table,
            )
    return text, True


def _grass_i_pca(text: str) -> list[list[str]]:
    """`PC1  4334.35 ( 0.2824, 0.3342) [83.04%]`"""
    found = re.findall(r"^\W*(PC\d+) +([\d.e+-]+) *\(([^()\n]*)\)", text, re.MULTILINE)
    rows = [[label, *re.split(r"[, ]+", vector.strip()), value] for label, value, vector in found]
    return [_header(len(rows[0]) - 2), *rows] if rows else []


def _grass_eigensystem(text: str) -> list[list[str]]:
    """An `E` line with each eigenvalue, then an `N` line per band with its unit weight."""
    rows: list[list[str]] = []
    for kind, value in re.findall(r"^ *([EN]) +(\S+) +\S", text, re.MULTILINE):
        if kind == "E":
            rows.append([f"PC{len(rows) + 1}", value])
        elif rows:
            rows[-1].insert(-1, value)
    return [_header(len(rows[0]) - 2), *rows] if rows and len(rows[0]) > 2 else []


def _arcgis(text: str) -> list[list[str]]:
    """Comment lines head the eigenvalues, then a row per input layer."""
    parts = re.split(
        r"^# *(?:Eigenvalues|Eigenvectors|Input Layer) *\r?$", text, flags=re.MULTILINE
    )
    if len(parts) != 4:
        return []
    values = parts[1].partition("#")[0].split()
    layers = [line.split() for line in parts[3].partition("#")[0].splitlines() if line.strip()]
    labels = [f"PC{number}" for number in range(1, len(values) + 1)]
    return [["Band", *labels], *layers, ["Eigenvalue", *values]]


def _matlab_wrapped(text: str) -> list[list[str]]:
    """A wide matrix printed in parts, each under `Columns 1 through 7`."""
    parts = re.split(r"^ *Columns? \d+(?: (?:through|and) \d+)?:? *\r?$", text, flags=re.MULTILINE)
    tables = [[line.split() for line in part.splitlines() if line.strip()] for part in parts[1:]]
    return [[cell for part in row for cell in part] for row in zip(*tables)]


def _contribution_table(text: str) -> list[list[str]]:
    """Our own TABLE, with a row per component and band."""
    found = re.match(
        r'"?component"?([,;\t])"?band"?\1"?band_name"?\1"?wavelength_nm"?\1"?weight', text
    )
    if not found:
        return []
    names: dict[str, str] = {}
    weights: dict[str, list[str]] = {}
    for row in list(csv.reader(text.splitlines(), delimiter=found[1]))[1:]:
        if len(row) >= 5 and row[0]:
            names[row[1]] = " ".join(row[2].split())
            weights.setdefault(f"PC{row[0]}", []).append(row[4])
    return [["Component", *names.values()], *([label, *its] for label, its in weights.items())]


def _header(bands: int) -> list[str]:
    return ["Component", *(f"Band {number}" for number in range(1, bands + 1)), "Eigenvalue"]
