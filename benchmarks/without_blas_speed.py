"""PCA with a numpy that has no BLAS, as in current Windows installers, against the usual numpy.

scripts/python benchmarks/without_blas_speed.py [A B C D]

The first run builds that numpy from source, which takes some minutes and needs a C++ compiler.
"""

from __future__ import annotations

import importlib
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from timing import FOLDER, compare

# Each timed process runs these lines again, and must not import numpy before it has chosen one.
PLAIN_NUMPY = FOLDER / f"numpy-{version('numpy')}-without-blas"
CHOICES = {"usual numpy": "", "no BLAS": "numpy", "no BLAS and no scipy": "numpy scipy"}


def build_numpy() -> None:
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-binary", "numpy"]
    options = [f"-Csetup-args=-D{part}=none" for part in ("blas", "lapack")]
    wanted = ["--no-cache-dir", "--target", str(PLAIN_NUMPY), f"numpy=={version('numpy')}"]
    subprocess.run([*install, *options, *wanted], check=True)


class Pca:
    def __init__(self, lacking: str, files: list[Path], components: int) -> None:
        self.lacking, self.files, self.components = lacking, files, components

    def __setstate__(self, state: dict) -> None:
        """Runs in the timed process before the clock starts. Importing scipy is timed."""
        vars(self).update(state)
        if "numpy" in self.lacking:
            sys.path.insert(0, str(PLAIN_NUMPY))
        if "scipy" in self.lacking:
            sys.modules["scipy"] = None
        importlib.import_module("raster_pca.api")
        if sys.modules["numpy"].__file__.startswith(str(PLAIN_NUMPY)) != bool(self.lacking):
            raise RuntimeError("numpy was imported before it was chosen")

    def __call__(self, folder: Path) -> None:
        from raster_pca import api

        api.pca(self.files, api.Outputs(folder / "out.tif", components=self.components))


def main(names: list[str]) -> None:
    from workloads import WORKLOADS

    FOLDER.mkdir(exist_ok=True)
    if not PLAIN_NUMPY.exists():
        build_numpy()
    for name in names:
        job = WORKLOADS[name].make(FOLDER), WORKLOADS[name].components
        contenders = {title: Pca(lacking, *job) for title, lacking in CHOICES.items()}
        compare(f"Workload {name}", contenders)


if __name__ == "__main__":
    main(sys.argv[1:] or ["A", "C"])
