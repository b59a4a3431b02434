"""The pieces of a neural network that every model here shares."""
