"""What every layer shares: rows and outputs, errors, and the display of numbers and text."""
