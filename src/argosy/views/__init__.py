"""What the cluster says, gathered once for the commands and the web page."""
