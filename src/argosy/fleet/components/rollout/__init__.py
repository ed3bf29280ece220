"""The state machine that takes a revision through the waves. `machine` is where it starts."""
