"""The options of PCA: outliers, rotation, weights and the composite index."""
