"""Memory for chat models: a client, a chain of advisors and the stores behind them."""
