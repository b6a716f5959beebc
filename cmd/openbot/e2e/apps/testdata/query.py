"""Prints the rows of a SQLite query as a JSON list, each with " | " between its values."""

import json
import sqlite3
import sys

rows = sqlite3.connect(sys.argv[1], timeout=30).execute(sys.argv[2])
print(json.dumps([" | ".join(map(str, row)) for row in rows]))
