"""What files would change in a live cluster: `argosy diff`. It only reads, with the rights of its user."""
