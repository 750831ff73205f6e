"""The one experiment runner. `results` imports nothing heavy; the other modules import scikit-learn."""
