//! The `fragmath` command: arguments, files and reports around the library.

mod commands;
mod film;
mod identity;
mod interrupt;
mod outputs;
mod plot;
mod progress;
mod report;
mod session;
mod vectors;
mod window;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use session::{Session, SharedOptions};

/// Computing by rendering, as GPU programs did in 2005.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: SharedOptions,
}

fn main() -> ExitCode {
    let Arguments { command, shared } = Arguments::parse();
    match Session::run(shared, command.has_scene(), |session| command.run(session)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
