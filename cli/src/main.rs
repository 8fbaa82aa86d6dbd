//! The `il2cpp-delegates` command.

fn main() {}
