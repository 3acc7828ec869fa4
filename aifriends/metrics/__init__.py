"""Prometheus metrics. No label holds an id or anything that a player wrote."""
