"""The USGS spectral library, and the band values that the plugin keeps from it.

To rewrite resources/alteration_spectra.json:

    scripts/python benchmarks/spectral_library.py path/to/s07_AV95_envi.sli
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from raster_pca.raster.products.sensors import sensors
from raster_pca.raster.resources import RESOURCES, read_table

CREDIT = (
    "Band averages of spectra from the USGS Spectral Library Version 7 (splib07, convolved to "
    "AVIRIS 1995), by the U.S. Geological Survey."
)
MINERALS = {
    "hydroxyl": ["Kaolinite", "Alunite", "Muscovite", "Illite", "Montmorillonite"],
    "iron oxide": ["Hematite", "Goethite", "Jarosite"],
    "alunite": ["Alunite"],
    "illite": ["Illite", "Muscovite"],
    "kaolinite": ["Kaolinite"],
    "kaolinite-smectite": ["Kaolin_Smect"],
    "calcite": ["Calcite"],
    "chlorite-epidote": ["Chlorite", "Epidote"],
}
SAMPLES_PER_MINERAL = 6


class Library:
    def __init__(self, path: Path) -> None:
        header = path.with_suffix(".hdr").read_text()

        def listed(key: str) -> list[str]:
            items = re.search(rf"\n{key}\s*=\s*\{{(.*?)\}}", header, re.DOTALL)[1]
            return [" ".join(item.split()) for item in items.split(",")]

        self.nm = 1000 * np.array(listed("wavelength"), float)
        values = np.fromfile(path, "<f4").reshape(-1, len(self.nm)).astype(float)
        self.spectra = dict(zip(listed("spectra names"), np.where(values < -1, np.nan, values)))

    def averaged(self, name: str, passbands: Sequence[Sequence[float]]) -> np.ndarray:
        known = np.isfinite(self.spectra[name])
        order = np.argsort(self.nm[known])
        nm, values = self.nm[known][order], self.spectra[name][known][order]
        return np.array([np.interp(np.linspace(*span), nm, values).mean() for span in passbands])

    def samples(self, mineral: str) -> list[str]:
        """The first Beckman spectrum of each pure sample, in the library's order."""
        first: dict[str, str] = {}
        for name in self.spectra:
            if re.fullmatch(rf"{mineral} [^+]* BECK\w AREF", name):
                first.setdefault(re.split(r"[ .]", name)[1], name)
        return list(first.values())[:SAMPLES_PER_MINERAL]


def write_resource(library: Library) -> None:
    passbands = [
        sensors()[sensor].bands[code].nm
        for sensor, entry in read_table("alteration_presets.json").items()
        for code in entry["guide"].split()
    ]
    passbands = sorted(set(map(tuple, passbands)))
    names = [
        name
        for mineral in dict.fromkeys(mineral for group in MINERALS.values() for mineral in group)
        for name in library.samples(mineral)
    ]
    spectra = {name: library.averaged(name, passbands).round(3).tolist() for name in names}

    def lines(table: dict[str, list]) -> str:
        return ",\n".join(f'    "{key}": {json.dumps(row)}' for key, row in table.items())

    (RESOURCES / "alteration_spectra.json").write_text(
        f'{{\n  "credit": "{CREDIT}",\n  "minerals": {{\n{lines(MINERALS)}\n  }},\n'
        f'  "passbands_nm": {json.dumps(passbands)},\n'
        f'  "reflectance": {{\n{lines(spectra)}\n  }}\n}}\n'
    )


if __name__ == "__main__":
    write_resource(Library(Path(sys.argv[1])))
