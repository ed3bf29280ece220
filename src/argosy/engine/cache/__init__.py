"""What the operator knows of the cluster: one watch and one store for each kind, and who reads what."""
