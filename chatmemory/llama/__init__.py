"""Runs models on this machine with llama.cpp. Nothing here imports Django."""
