"""HTTP requests to URLs that users write, such as those of checks."""
