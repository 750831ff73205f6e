"""The HTTP API, the dashboard and the HTML report."""
