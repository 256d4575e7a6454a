//! The `xel` command.

/// It asks for huge pages, which halve the time of a large build, and is quicker at the small allocations of a query.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    xel::cli::run(std::env::args_os()).into()
}
