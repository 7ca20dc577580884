"""What checking found: in the terminal, as JSON, as annotations and as a web page."""
