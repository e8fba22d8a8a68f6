//! Hashes that are stored, and so must be the same in every run and release.

/// FNV-1a.
pub fn stable_hash(text: &str) -> u64 {
    extend_hash(0xcbf2_9ce4_8422_2325, text)
}

/// The hash of what `hash` stands for, followed by `text`.
pub fn extend_hash(hash: u64, text: &str) -> u64 {
    text.bytes().fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
