"""The open study and every rule about it, for the window and the command alike.

It uses no Qt and starts no process. Only `operations` is slow to import.
"""
