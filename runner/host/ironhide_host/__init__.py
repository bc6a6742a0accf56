"""Hosts a Python agent for `ironhide`. It needs only the standard library of Python 3.9."""
