//! The `ironhide` command.

// Scripts make many small values. This replays a tenth faster than glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ironhide_cli::main(std::env::args_os().collect())
}
