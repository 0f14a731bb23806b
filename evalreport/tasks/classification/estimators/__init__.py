"""The classifiers with short names, and how any classifier is told the classes."""
