#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rewright::fuzz_targets::ods(bytes));
