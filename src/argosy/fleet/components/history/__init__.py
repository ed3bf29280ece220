"""What became of each revision. A step notes it in the state's outbox, and a later plan delivers it."""
