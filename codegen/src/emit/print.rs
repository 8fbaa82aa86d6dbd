//! Formats tokens as the text of the generated module.

use std::panic::resume_unwind;
use std::thread;

use proc_macro2::TokenStream;

/// The fewest declarations for which a thread is started.
const BATCH: usize = 128;

/// Prints the tokens for each element of `all`, in order. The work is spread over all cores,
/// because formatting takes most of the time of an unoptimised build script.
pub(super) fn print_each<T: Sync>(all: &[T], tokens: impl Fn(&T) -> TokenStream + Sync) -> String {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let print_batch = |batch: &[T]| batch.iter().map(&tokens).map(print).collect::<String>();
    let mut batches = all.chunks(all.len().div_ceil(cores).max(BATCH));
    thread::scope(|scope| {
        let first = batches.next().unwrap_or_default();
        let others: Vec<_> = batches
            .map(|batch| scope.spawn(move || print_batch(batch)))
            .collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|e| resume_unwind(e)));
        joined.fold(print_batch(first), |text, other| text + &other)
    })
}

/// Formats items for the inside of the generated module. They are indented, and a blank line comes
/// before the first item and after each block.
pub(super) fn print(tokens: TokenStream) -> String {
    let file = syn::parse2(tokens).expect("generated tokens are Rust");
    let mut text = String::new();
    let mut previous = "}\n";
    // The formatter puts spaces around `<'_>` in a macro's argument, because it does not know that
    // the argument is a type. No name contains `'`, so the replacement cannot change a string
    // literal.
    let printed = prettyplease::unparse(&file).replace(" < '_ >", "<'_>");
    for line in printed.split_inclusive('\n') {
        text += if previous == "}\n" { "\n    " } else { "    " };
        text += line;
        previous = line;
    }
    text
}
