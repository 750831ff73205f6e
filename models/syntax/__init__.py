"""Part-of-speech, dependency and production-rule features through spaCy, and the optional model built on them."""
