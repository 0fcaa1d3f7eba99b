"""Corpora, tables and documents."""
