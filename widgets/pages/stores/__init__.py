"""The Stores page: which stores need a call?"""
