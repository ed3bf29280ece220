"""From a hand-written ApplicationSet to a FleetComponent. `component` is where it starts."""
