"""What `init` says of a target of classes."""
