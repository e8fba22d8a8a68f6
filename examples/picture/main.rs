//! Draws the pictures in docs/ from what a real tmux shows.
//!
//! ```sh
//! cargo build
//! cargo run --example picture tab-bar > docs/tab-bar.svg
//! cargo run --example picture picker > docs/picker.svg
//! ```
//!
//! To look at other screens of the picker, add a size and then keys by their tmux names: `picker 160x45 Down Right`.

mod picker;
mod svg;
mod tab_bar;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let picture = match arguments[..] {
        ["tab-bar"] => svg::draw(&tab_bar::capture()?, tab_bar::COLUMNS, 1),
        ["picker", ref rest @ ..] => {
            let (size, keys) = rest.split_first().unwrap_or((&"80x24", &[]));
            let (columns, rows) = size.split_once('x').context("a size is such as 80x24")?;
            let (columns, rows) = (columns.parse()?, rows.parse()?);
            svg::draw(&picker::capture(columns, rows, keys), columns, rows)
        }
        _ => bail!("usage: picture tab-bar | picker [COLUMNSxROWS [KEY...]]"),
    };
    println!("{picture}");
    Ok(())
}
