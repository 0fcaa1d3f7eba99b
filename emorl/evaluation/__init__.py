"""Measuring rewrites and the scorer."""
