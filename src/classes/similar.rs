//! Deciding which of the game's names to suggest for a name that it does not have.

/// Whether `name` could be what the author meant by `typed`: at least half of the pairs of
/// neighbouring letters in `typed` occur in it, in any case. That finds a misspelling, and also a
/// longer name such as `scoreDidChangeEvent` for `scoreChanged`. An edit distance would find only
/// the first, and take more bytes.
pub(crate) fn is_similar(typed: &str, name: &str) -> bool {
    let typed = bare(typed);
    let occurs = |pair: &&[u8]| {
        bare(name)
            .windows(2)
            .any(|it| it.eq_ignore_ascii_case(pair))
    };
    2 * typed.windows(2).filter(occurs).count() >= typed.len().max(2) - 1
}

/// Removes the prefix of a property's accessor, which would make all accessors similar.
fn bare(name: &str) -> &[u8] {
    match name.as_bytes() {
        [b'g' | b's', b'e', b't', b'_', rest @ ..] | rest => rest,
    }
}

#[cfg(test)]
mod tests {
    use super::is_similar;

    #[test]
    fn a_misspelling_and_a_longer_name_are_similar() {
        assert!(is_similar("scoreChnaged", "scoreChanged"));
        assert!(is_similar("scoreChanged", "scoreDidChangeEvent"));
        assert!(is_similar("get_Energy", "<energy>k__BackingField"));
    }

    #[test]
    fn other_names_are_not() {
        assert!(!is_similar("scoreChanged", "noteWasCutEvent"));
        assert!(!is_similar("get_Id", "get_Name"));
        assert!(!is_similar("", "name"));
        assert!(!is_similar("x", "name"));
    }
}
