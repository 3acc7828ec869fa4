"""The permanent record that people read. The model reads ChatMemory instead."""
