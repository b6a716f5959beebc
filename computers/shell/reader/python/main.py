"""Calls a function with the file on stdin and a number, and prints the parts that it yields (see parts.go) as JSON.

Arguments: the toolkit's folder, the script that has the function, its name, the number, and the most text wanted.
A function refuses a file with sys.exit and the reason.
"""

import json
import sys
import warnings


def parts(script, name, number, room):
    functions = {}
    exec(script, functions)  # noqa: S102 - it is one of our own scripts
    try:
        for part in functions[name](sys.stdin.buffer, number):
            yield part
            room -= len(part.get("Text", "")) + sum(len(cell) + 1 for cell in part.get("Row", []))
            if room < 0:
                return
    except SystemExit as refusal:
        yield {"Error": refusal.code}
    except ImportError:
        yield {"Missing": "the office toolkit"}
    except FileNotFoundError as program:
        yield {"Missing": program.filename}
    except MemoryError:
        yield {"Error": "that takes too much memory"}
    except Exception as error:  # noqa: BLE001 - a library may raise anything for a bad file
        yield {"Error": f"it is damaged, or has something that the reader does not know ({type(error).__name__})"}


def main(toolkit, script, name, number, most):
    warnings.simplefilter("ignore")
    sys.path.insert(0, f"{toolkit}/python{sys.version_info.major}.{sys.version_info.minor}")
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # in case a library prints
    for part in parts(script, name, int(number), int(most)):
        output.write(json.dumps(part, ensure_ascii=False).encode(errors="replace") + b"\n")
    output.flush()


main(*sys.argv[1:])
