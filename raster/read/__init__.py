"""From files to a scene of described bands on one grid."""
