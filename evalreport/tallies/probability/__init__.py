"""Losses and calibration of probabilities."""
