"""The pick sweep over a sample of its states, for probabilities and marginals."""
