"""Hold a run to the limits in its config. Whatever cannot be measured, or has lost what it compares with, fails."""
