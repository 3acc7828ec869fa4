"""The game: soulmates, affection, the turn service, and their pages and API."""
