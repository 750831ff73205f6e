"""What the server keeps: games, alerts, accounts, the search index and the moderation journal."""
