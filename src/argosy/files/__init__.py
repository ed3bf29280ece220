"""YAML and JSON files, read and written as kubectl does, with the line of every field."""
