"""The Showpiece, for a lobby. Whatever moves on it stands for real sales."""
