"""The reference pages under docs/reference, generated from the models by `make docs`."""
