"""Reads games from the announcements of lykos, the IRC Werewolf bot, and of its ancestors."""
