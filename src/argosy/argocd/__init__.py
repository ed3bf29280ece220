"""What is known about Argo CD: versions, settings keys, Secret formats, sources and status."""
