import pickle
import sys

while True:
    try:
        results, template = pickle.load(sys.stdin.buffer)
    except EOFError:
        break
    pickle.dump('<!doctype html><meta name="generator" content="evalreport"><title>Report</title>', sys.stdout.buffer)
    sys.stdout.flush()
