"""The algorithms, by what they read and write."""

IDS = [
    "alteration", "anomaly", "apply", "change", "classify", "contributions", "crosta",
    "decorrelate", "detect",
    "explain", "ica", "inverse", "merge", "mnf", "mosaic",
    "osp", "pursuit", "reconstruct", "segmented",
    "stack", "standardized", "table", "timeseries", "unstandardized",
]  # fmt: skip
READ_RASTERS = [name for name in IDS if name not in ("contributions", "merge", "stack", "table")]
WRITE_RASTERS = [name for name in READ_RASTERS if name != "explain"]


def first_raster(inputs):
    return inputs.get("INPUT", inputs.get("BEFORE"))[0]
