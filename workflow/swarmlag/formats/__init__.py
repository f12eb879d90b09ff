"""Readers of users' files, and our own tables and policies."""
