"""The USGS spectral library, and the spectra that the plugin keeps from it.

To rewrite resources/alteration_spectra.json:

    scripts/python benchmarks/spectral_library.py path/to/s07_AV95_envi.sli
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

import numpy as np

from raster_pca.raster.resources import RESOURCES

CREDIT = (
    "Spectra from the USGS Spectral Library Version 7 (splib07, convolved to AVIRIS 1995), by the "
    "U.S. Geological Survey, interpolated to every 10 nm."
)
FIRST_NM, LAST_NM, STEP_NM = 400, 2480, 10
# Per family, how the names of its spectra begin, and the most samples to take of each.
FAMILIES = {
    "alunite": ("Alunite ", 6),
    "kaolinite": ("Kaolinite |Dickite |Halloysite ", 3),
    "white mica": ("Muscovite |Illite ", 4),
    "smectite": ("Montmorillonite ", 4),
    "pyrophyllite": ("Pyrophyllite ", 2),
    "carbonate": ("Calcite |Dolomite ", 3),
    "chlorite-epidote": ("Chlorite |Epidote ", 3),
    "jarosite": ("Jarosite ", 4),
    "hydrous": ("Gypsum |Opal |Buddingtonite ", 2),
    "iron oxide": (
        "Goethite [MW]|Goethite0|Goethite_Thin|Hematite GDS27|Hematite [WF]|Hematite.02|"
        "Hematite_Thin|Hematite_Coatd|Nanohematite",
        3,
    ),
    "rock": (
        "Quartz GDS|Albite |Microcline |Orthoclase |Andesine |Labradorite |Augite |Hornblende |"
        "Biotite |Basalt_|Desert_Varnish |Sand DWO-3-DEL2ar1|Sand Grnd",
        2,
    ),
    "green plants": (
        "Aspen_Leaf|Lawn_Grass|Juniper|Pinon|Blackbrush|Rabbitbrush|Sagebrush |Saltbrush|Oak QUDU",
        1,
    ),
    "dry plants": ("Cheatgrass|Grass_Golden|Tumbleweed|Grass_AETR", 2),
}
# Samples from Cuprite are left out, since the scores are judged there.
_LEFT_OUT = re.compile(r" CU\d|\+(?!Quartz)")


class Library:
    def __init__(self, path: Path) -> None:
        header = path.with_suffix(".hdr").read_text()

        def listed(key: str) -> list[str]:
            items = re.search(rf"\n{key}\s*=\s*\{{(.*?)\}}", header, re.DOTALL)[1]
            return [" ".join(item.split()) for item in items.split(",")]

        self.nm = 1000 * np.array(listed("wavelength"), float)
        values = np.fromfile(path, "<f4").reshape(-1, len(self.nm)).astype(float)
        self.spectra = dict(zip(listed("spectra names"), values))

    def at(self, name: str, wavelengths_nm: np.ndarray) -> np.ndarray:
        known = self.spectra[name] > 0
        order = np.argsort(self.nm[known])
        return np.interp(wavelengths_nm, self.nm[known][order], self.spectra[name][known][order])

    def samples(self, start: str, most: int) -> list[str]:
        """One spectrum of each sample, in the library's order; Beckman's where there are any."""
        names = [n for n in self.spectra if re.match(f"{start}.* AREF", n)]
        names = [name for name in names if not _LEFT_OUT.search(name)]
        first: dict[str, str] = {}
        for name in [name for name in names if " BECK" in name] or names:
            first.setdefault(re.split(r"[ .]", name)[1], name)
        return list(first.values())[:most]


def write_resource(library: Library) -> None:
    nm = np.arange(FIRST_NM, LAST_NM + 1, STEP_NM)

    def line(name: str) -> str:
        values = np.maximum(np.round(1000 * library.at(name, nm)), 1).astype(int).tolist()
        return f'      "{name}": {json.dumps(values, separators=(",", ":"))}'

    families = [
        f'    "{family}": {{\n'
        + ",\n".join(line(n) for start in starts.split("|") for n in library.samples(start, most))
        + "\n    }"
        for family, (starts, most) in FAMILIES.items()
    ]
    (RESOURCES / "alteration_spectra.json").write_text(
        f'{{\n  "credit": "{CREDIT}",\n  "first_nm": {FIRST_NM},\n  "step_nm": {STEP_NM},\n'
        '  "reflectance_per_mille": {\n' + ",\n".join(families) + "\n  }\n}\n"
    )


if __name__ == "__main__":
    write_resource(Library(Path(sys.argv[1])))
