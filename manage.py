#!/usr/bin/env python
from aifriends.cli import main

if __name__ == "__main__":
    main()
