"""Reads a model's JavaScript, TypeScript, Go, Rust or Java."""
