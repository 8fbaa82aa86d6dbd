//! A stand-in IL2CPP runtime for tests and examples.
