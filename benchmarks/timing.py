"""Times contenders against each other in one run: interleaved, each in a process of its own."""

from __future__ import annotations

import multiprocessing
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Generated inputs are kept here between runs.
FOLDER = Path(os.environ.get("RASTER_PCA_WORKLOADS", Path(tempfile.gettempdir(), "raster-pca")))

# Time a second call in each process. Where first touching memory is slow, as in some virtual
# machines, this helps the tools that use most of it.
WARM = bool(os.environ.get("RASTER_PCA_WARM"))

# Single runs swing by half on shared machines, and only ever upwards: so the best of several.
REPEATS = int(os.environ.get("RASTER_PCA_REPEATS", 5))

# Some hosts set these, and they slow a current numpy. Contenders inherit this environment.
for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(setting, None)

# Called with an empty folder for its outputs. It must be picklable: a function or a partial.
Contender = Callable[[Path], object]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # peak resident memory above that of the idle process


def compare(
    title: str,
    contenders: Mapping[str, Contender],
    repeats: int = REPEATS,
    start_up: Callable[[], object] | None = None,
) -> dict[str, Timing]:
    """Print and return the best times. `start_up` runs in each process before the clock starts."""
    runs: dict[str, list[Timing]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                runs[name].append(process.submit(_measure, contender, start_up).result())
    best = {
        name: Timing(min(run.seconds for run in its), max(run.megabytes for run in its))
        for name, its in runs.items()
    }
    first = next(iter(best.values())).seconds
    print(f"\n{title}")
    for name, timing in best.items():
        every = " ".join(f"{run.seconds:.2f}" for run in runs[name])
        print(
            f"  {name:<26}{timing.seconds:7.2f} s{timing.seconds / first:7.2f} x"
            f"{timing.megabytes:7.0f} MB   ({every})",
            flush=True,
        )
    return best


def start_qgis(plugin: bool = True) -> object:
    from processing.core.Processing import Processing
    from qgis.core import QgsApplication

    application = QgsApplication([], False)
    application.initQgis()
    Processing.initialize()
    return application, plugin and load_plugin()


def load_plugin() -> object:
    from raster_pca import classFactory

    plugin = classFactory(None)
    plugin.initProcessing()
    return plugin


def _measure(contender: Contender, start_up: Callable[[], object] | None) -> Timing:
    kept_alive = start_up() if start_up else None
    FOLDER.mkdir(exist_ok=True)
    outputs = Path(tempfile.mkdtemp(dir=FOLDER))
    os.sync()
    idle = _peak_megabytes()
    try:
        if WARM:
            contender(Path(tempfile.mkdtemp(dir=outputs)))
            shutil.rmtree(next(outputs.iterdir()))
        start = time.perf_counter()
        contender(outputs)
        seconds = time.perf_counter() - start
    finally:
        shutil.rmtree(outputs)
    del kept_alive
    own, child = _peak_megabytes(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return Timing(seconds, max(own - idle, child if child > idle else 0))


def _peak_megabytes() -> float:
    # Not getrusage, whose figure a process inherits from its parent.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
