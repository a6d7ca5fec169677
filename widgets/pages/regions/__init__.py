"""The Regions page: where is it selling?"""
