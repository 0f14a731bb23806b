"""Rough estimates of a fit's time and memory. They schedule work and warn of it, and never reach a report."""
