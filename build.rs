fn main() {
    // An optimized build embeds the rule files, and the compiler does not see that one has been added.
    let is_debug = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    println!("cargo::rerun-if-changed={}", if is_debug { "build.rs" } else { "rules" });
}
