"""Claims: what players say of themselves and of each other, what conflicts, and what follows for the teams."""
