"""FleetComponent: one ApplicationSet that carries a change to every cluster, wave by wave."""
