"""The parts of bench/speed.py, a module each."""
