"""Positive reframing."""
