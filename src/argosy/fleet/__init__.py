"""Fleet: clusters that register themselves, and components that reach them in waves."""
