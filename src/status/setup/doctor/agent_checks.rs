//! The agents besides Claude Code.

use super::finding::{Finding, check_version, failure, ok, warning};
use crate::agent::Kind;
use crate::agent::codex::plugin as codex;
use crate::status::setup::agents;
use crate::text::short_path;

pub fn check() -> Vec<Finding> {
    let wired = Kind::ALL.into_iter().filter(|kind| agents::is_wired(*kind));
    let unwired =
        |kind: Kind| warning(format!("{} is installed, but not set up", kind.display_name()), setup(kind));
    wired.flat_map(check_wired).chain(agents::unwired().into_iter().map(unwired)).collect()
}

fn check_wired(kind: Kind) -> Vec<Finding> {
    let (title, program) = (kind.display_name(), agents::program());
    let mut findings = vec![match check_version(&program) {
        Err(what) => failure(format!("The hooks of {title} run {what}"), setup(kind)),
        Ok(_) if !agents::is_current(kind) => {
            failure(format!("The hooks of {title} are changed or out of date"), setup(kind))
        }
        Ok(_) if kind == Kind::Codex && !codex::is_added() => {
            failure("Codex does not have the plugin", setup(kind))
        }
        Ok(_) => ok(format!("{title} has its hooks, from {}", short_path(&kind.wiring(&program).root))),
    }];
    if kind == Kind::Codex && codex::is_added() && !codex::is_trusted() {
        let fix = r#"start codex, and choose "Trust all and continue""#;
        findings.push(warning("Codex does not trust the hooks yet, so codex exec has no badge", fix));
    }
    if kind == Kind::Codex && codex::title_lacks_spinner() {
        let fix =
            format!(r#"put "activity" first in terminal_title, in {}"#, short_path(&codex::config_path()));
        findings.push(failure("Codex's title does not start with its spinner, which the badge follows", fix));
    }
    findings
}

fn setup(kind: Kind) -> String {
    format!("claude-status setup --agent {}", kind.name())
}
