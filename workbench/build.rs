//! `include_dir!` does not notice a file that is added to the worlds or the styles, so Cargo is told to.

fn main() {
    println!("cargo::rerun-if-changed=../worlds");
    println!("cargo::rerun-if-changed=styles");
}
