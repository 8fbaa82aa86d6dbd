//! Generates delegate types and handlers from `delegates.toml`.
