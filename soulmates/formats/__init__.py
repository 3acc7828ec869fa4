"""The files that players bring and take away: character cards, portraits and chat histories. No database."""
