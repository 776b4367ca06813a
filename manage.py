#!/usr/bin/env python
from menshen.cli import main

if __name__ == "__main__":
    main()
