//! `include_dir!` does not notice a file that is added to the built-in worlds, so Cargo is told to.

fn main() {
    println!("cargo::rerun-if-changed=../worlds");
}
