"""Looking after players: crisis detection and the notices shown with a turn."""
