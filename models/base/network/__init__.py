"""A small convolutional network over hashed features, which reads a line for its speech act and for its moves."""
