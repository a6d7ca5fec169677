"""Where stores are on a map, and where their names fit."""
