"""When an alert is raised, and how others are told of it."""
