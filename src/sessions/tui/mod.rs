//! The frame that every full-screen view shares.
