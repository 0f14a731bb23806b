"""The kinds of chart, each a few Altair layers that are built once and then given data.

Users' text reaches a chart only as data: as a field name, a scale's domain or part of an expression it could break it.
"""
