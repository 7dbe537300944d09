"""Prediction of unknown Chinese words."""
