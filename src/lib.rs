//! Managed delegates for native Unity IL2CPP mods.
