"""What a message can be wrapped in: a change log's envelope, or a schema registry's format."""
