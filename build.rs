fn main() {
    // The rule files are embedded, and the compiler does not see that they changed.
    println!("cargo::rerun-if-changed=rules");
}
