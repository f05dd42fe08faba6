"""Forecasting the rest of a day, and back-tests."""
