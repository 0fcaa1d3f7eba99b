"""Trainers, stages and recipes."""
