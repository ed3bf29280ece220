"""Models, plans, findings and the world: pure, with no client."""
