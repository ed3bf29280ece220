"""What the operator would make of a set of files, worked out without it: `validate`, `render`, `diff`."""
