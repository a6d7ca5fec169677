"""Avro, Protobuf and JSON Schema in a schema registry's framing, turned into the JSON that the rest reads."""
