"""How each server is reached, and the settings that name a source's servers."""
