"""PCA of the numeric fields of a table, or of the spectra in its columns."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.bands.band import listing
from ..core.errors import PcaError
from ..core.methods.pca import principal_components
from ..core.model.history import History
from ..core.model.linear import Model
from ..core.model.same_quantity import check_same_quantity
from ..core.statistics.pixels import Pixels
from ..core.tables.samples import Reading, Samples, samples_of
from ..core.tables.sheet import Sheet, distinct_names
from ..raster.credentials import without_secrets
from ..raster.engine.run import Run
from ..raster.write.staging import PathLike
from .common.delimited import read_delimited, write_csv
from .common.logs import log_variance
from .common.models import ModelLike, read_model, write_model
from .common.outputs import FORMAT, Outputs, OutputsLike

_OVERBEARING_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Scored:
    sheet: Sheet
    samples: Samples
    model: Model
    scores: np.ndarray  # (components asked for, samples), NaN for an incomplete sample
    warnings: Sequence[str]

    @property
    def incomplete(self) -> int:
        return int(np.isnan(self.scores[0]).sum())


def table(
    source: Sheet | PathLike,
    reading: Reading | OutputsLike = None,
    outputs: OutputsLike = None,
    *,
    standardize: bool = False,
    normalize: bool = False,
    model: ModelLike | None = None,
    allow_unlike: bool = False,
    run: Run | None = None,
) -> Scored:
    """Principal components of a table's numeric fields, or of the spectra in its columns.

    Parameters
    ----------
    source : a CSV file or other delimited text.
    reading : which fields to use and how to read them. It may be left out before `outputs`.
    outputs : a CSV file for the rows with their scores, or `Outputs`.
    standardize : use the correlation matrix.
    normalize : scale each sample to unit length first.
    model : a saved model to score the samples with, in place of fitting one.
    allow_unlike : go on although the values are unlike those that `model` was fitted to.

    Returns
    -------
    The `model`, and `scores` as (components, samples), NaN for a sample that lacks a value.
    """
    if not isinstance(reading, Reading):
        if reading is not None and outputs is not None:
            raise PcaError(
                "A table has one set of outputs: give a Reading before them, or nothing."
            )
        outputs = outputs if reading is None else reading
        reading = Reading()
    outputs = Outputs.of(outputs, FORMAT)
    if model is not None and (standardize or normalize):
        raise PcaError(
            "A saved model says how samples are scaled: unset STANDARDIZE and NORMALIZE."
        )
    with run or Run() as run:
        _claim(outputs, run)
        saved = None if model is None else read_model(model, run)
        if not isinstance(source, Sheet):
            run.files.protect([source])
            source = read_delimited(source)
        stage = run.stages(read=1, parse=3, fit=1, write=4)
        stage("parse")
        samples = samples_of(source, reading, run.progress, saved.bands if saved else ())
        stage("fit")
        names = listing([band.name for band in samples.bands], 13)
        run.feedback.info(f"Using {len(samples.bands)} variables: {names}.")
        for note in samples.notes:
            (run.feedback.warn if note in samples.doubts else run.feedback.info)(note)
        pixels = Pixels.of(samples.values)
        pixels = saved.prepared(pixels) if saved else pixels.normalized() if normalize else pixels
        warnings = _incomplete(samples, pixels.valid)
        if saved is None:
            fitted = _fit(samples, pixels, standardize, normalize)
            warnings += _overbearing(fitted)
            fitted = replace(fitted, history=_history(source, samples, warnings, run))
            run.feedback.info(f"Statistics from {fitted.moments.count:,} complete samples.")
            log_variance(fitted, run)
        else:
            fitted = saved
            if pixels.valid.any() and not allow_unlike:
                check_same_quantity(saved.moments, pixels.moments(), "The table")
        for warning in warnings:
            run.feedback.warn(warning)
        stage("write")
        write_model(fitted, outputs.model, run)
        count = fitted.count_to_keep(outputs.components, outputs.variance)
        count = outputs.components or min(count, possible_components(fitted))
        scores = pixels.project(fitted.forward(range(count)), "float64")
        scored = Scored(source, samples, fitted, scores, warnings)
        if outputs.raster is not None:
            _write_scores(scored, outputs.raster, run)
        return scored


def _claim(outputs: Outputs, run: Run) -> None:
    if outputs.raster is not None and not os.fspath(outputs.raster).lower().endswith(".csv"):
        raise PcaError(f"A table's scores are written as CSV: end {outputs.raster} in .csv.")
    for path in filter(None, (outputs.raster, outputs.model)):
        run.files.claim(path)


def _history(source: Sheet, samples: Samples, warnings: Sequence[str], run: Run) -> History:
    return History(
        inputs=(without_secrets(source.source),) if source.source else (),
        input_band_count=max(band.number for band in samples.bands),
        grid_pixel_count=samples.values.shape[1],
        notes=(*samples.notes, *warnings),
        command=without_secrets(run.command),
    )


def _write_scores(scored: Scored, path: PathLike, run: Run) -> None:
    spectra, sheet = scored.samples.spectra, scored.sheet
    names, columns = (["spectrum"], [spectra]) if spectra else (sheet.names, sheet.columns)
    labels = distinct_names(scored.model.labels[: len(scored.scores)], names)
    scores = np.where(np.isnan(scored.scores), "", scored.scores.astype(str))
    write_csv(path, [*names, *labels], zip(*columns, *scores), run)


def possible_components(model: Model) -> int:
    """n samples span no more than n - 1 directions, however many channels they have."""
    return min(model.component_count, int(model.moments.count) - 1)


def _fit(samples: Samples, pixels: Pixels, standardize: bool, normalize: bool) -> Model:
    complete = int(pixels.valid.sum())
    if complete < 2:
        gaps = np.isnan(samples.values).sum(axis=1)
        worst = f" ({samples.bands[gaps.argmax()].name} is missing most)" if gaps.any() else ""
        raise PcaError(
            f"At least two complete samples are needed, but there {'is' if complete else 'are'} "
            f"{complete} of {pixels.valid.size}{worst}: check FIELDS and LAYOUT."
        )
    moments = pixels.moments()
    if not moments.deviation.any():
        raise PcaError("All complete samples are alike, so there is no variation to analyse.")
    return principal_components(
        moments, samples.bands, standardize=standardize, normalize=normalize
    )


def _incomplete(samples: Samples, valid: np.ndarray) -> list[str]:
    absent = np.flatnonzero(~valid).tolist()
    if not absent:
        return []
    kind = "rows" if samples.spectra is None else "spectra"
    names = [samples.spectra[index] if samples.spectra else index + 1 for index in absent]
    which = f"{len(absent)} of {valid.size} ({listing(names)})"
    return [f"Incomplete {kind}, whose scores are NULL: {which}."]


def _overbearing(model: Model) -> list[str]:
    """A field in a smaller unit than the others has larger numbers, and takes PC1 for itself."""
    variance = (model.moments.deviation / model.scale) ** 2
    share, band = variance.max() / variance.sum(), model.bands[variance.argmax()]
    if share < _OVERBEARING_SHARE or band.wavelength_nm:
        return []
    return [
        f"{band.name} alone has {100 * share:.0f} % of the variance, so PC1 is little else: if the "
        "fields differ in unit or range, turn on STANDARDIZE."
    ]
