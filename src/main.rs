use std::alloc::System;
use std::process::ExitCode;

use cap::Cap;

/// Counts what is allocated, so that `--memory-limit` can be kept.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> ExitCode {
    emplace::run_command_line(&ALLOCATOR)
}
