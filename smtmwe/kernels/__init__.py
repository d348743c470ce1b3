"""The kernel decorators, array operations, hashing and thread pools."""
