//! `wait`.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::sessions::core::drive::{Deadline, Driver, Report, wait};
use crate::{exit, text};

#[derive(clap::Args)]
pub struct Arguments {
    /// Sessions, each by its name, id prefix or pane
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Wait only for the first of the sessions that has an outcome
    #[arg(long)]
    any: bool,
    /// The job whose id starts so, in place of the last
    #[arg(long, value_name = "ID")]
    job: Option<String>,
    #[command(flatten)]
    options: WaitOptions,
}

/// What `wait` and `send` have in common.
#[derive(clap::Args)]
pub struct WaitOptions {
    /// Keep waiting while a dialog is open, for someone else to answer it
    #[arg(long)]
    through_dialogs: bool,
    /// Give up after this long. Claude carries on
    #[arg(long, value_name = "SECONDS", value_parser = exit::parse_timeout)]
    timeout: Option<Duration>,
    /// Print the outcome as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl WaitOptions {
    pub fn deadline(&self) -> Deadline {
        Deadline::after(self.timeout)
    }

    pub fn driver(&self, name: &str, deadline: Deadline) -> Result<Driver> {
        let mut driver = Driver::find(name, deadline)?;
        driver.waits_through_dialogs = self.through_dialogs;
        Ok(driver)
    }
}

pub fn run(Arguments { names, any, job, options }: Arguments) -> Result<u8> {
    let deadline = options.deadline();
    let find_all = || {
        ensure!(job.is_none() || names.len() == 1, "a job belongs to one session; name only that one");
        names.iter().map(|name| options.driver(name, deadline)).collect::<Result<Vec<_>>>()
    };
    let drivers = match find_all() {
        Ok(drivers) => drivers,
        Err(error) => return Report::before_start(error).print(options.json),
    };
    let (sender, reports) = mpsc::channel();
    for driver in drivers {
        let sender = sender.clone();
        let job = job.clone();
        thread::spawn(move || sender.send(report_on(driver, job.as_deref())));
    }
    drop(sender);

    let mut first_failure = 0;
    for report in reports.iter().take(if any { 1 } else { names.len() }) {
        if names.len() > 1 && !options.json {
            writeln!(io::stdout(), "==> {} <==", text::one_line(report.name.as_deref().unwrap_or_default()))?;
        }
        let code = report.print(options.json)?;
        if first_failure == 0 {
            first_failure = code;
        }
    }
    Ok(first_failure)
}

fn report_on(mut driver: Driver, id: Option<&str>) -> Report {
    let mut job = None;
    let outcome =
        wait::for_job(&mut driver, id).and_then(|found| wait::for_outcome(&mut driver, job.insert(found)));
    let mut report = Report::new(&driver, job.as_ref(), outcome);
    // `wait` sends nothing, so it must not suggest that a prompt is missing.
    report.sent |= report.outcome.exit_code() == exit::TIMED_OUT;
    report
}
