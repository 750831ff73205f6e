"""The offline experiments, and the coders and profilers that they train."""
