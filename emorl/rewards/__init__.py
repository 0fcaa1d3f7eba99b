"""Rewards for rewriting, and their combination."""
