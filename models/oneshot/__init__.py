"""TAC, the one-shot study's classifier, as a scikit-learn estimator."""
