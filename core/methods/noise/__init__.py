"""Telling noise from signal: what MNF ranks by, and what denoising removes."""
