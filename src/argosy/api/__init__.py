"""The operations that the command and the page share. They return data, and print nothing."""
