"""What each column holds (`kinds`), and what it is for (`roles`)."""
