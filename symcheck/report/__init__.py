"""What each report holds, and the writers that turn a document into each format."""
