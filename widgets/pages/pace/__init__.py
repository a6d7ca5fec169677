"""The Pace page: will we make target?"""
