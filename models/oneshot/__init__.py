"""Predicts choices in one-shot games from free text. `profiler` serves a trained model without scikit-learn."""
