"""What every model builds on: the component contract, model files, compilation, text and the small network."""
