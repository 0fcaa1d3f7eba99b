"""Rewriting with trained adapters, and exporting them."""
