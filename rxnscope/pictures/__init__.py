"""Plotly figures and HTML fragments, for the app and the report: pure functions of their data."""
