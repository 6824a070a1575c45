//! The target for cargo-fuzz. `ER_PARSER` names the parser.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("ER_PARSER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    er_fuzz::feed(&PARSER, bytes);
});
