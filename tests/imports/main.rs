//! The rules on what may import what in `src/`. `docs/architecture.md` gives the reasons.

mod graph;

use std::collections::{BTreeSet, VecDeque};

use graph::{Graph, Imports};

/// From the bottom up. A layer imports only from itself and from those before it.
const LAYERS: [&str; 14] = [
    "state",
    "system",
    "text",
    "ansi",
    "exit",
    "manual",
    "agent",
    "tmux",
    "badge",
    "status",
    "sessions::core",
    "sessions::ui",
    "sessions::cmd",
    "sessions",
];

fn source() -> Graph {
    Graph::read(&support::repo().join("src"))
}

fn is_within(module: &str, parent: &str) -> bool {
    module.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn edges(imports: &Imports) -> impl Iterator<Item = (&str, &str)> {
    imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from.as_str(), to.as_str())))
}

/// For each module that is in a circle, the shortest one.
fn circles(imports: &Imports) -> BTreeSet<String> {
    let shortest = |start: &String| {
        let mut seen = BTreeSet::new();
        let mut paths = VecDeque::from([vec![start.as_str()]]);
        while let Some(mut path) = paths.pop_front() {
            let next = &imports[*path.last()?];
            if next.contains(start) {
                let first = path.iter().enumerate().min_by_key(|(_, module)| **module)?.0;
                path.rotate_left(first);
                return Some(format!("{} -> {}", path.join(" -> "), path[0]));
            }
            paths.extend(next.iter().filter(|it| seen.insert(*it)).map(|it| [&path[..], &[it]].concat()));
        }
        None
    };
    imports.keys().filter_map(shortest).collect()
}

#[track_caller]
fn assert_none(rule: &str, breaches: impl IntoIterator<Item = String>) {
    let breaches: Vec<String> = breaches.into_iter().collect();
    assert!(breaches.is_empty(), "{rule}:\n  {}", breaches.join("\n  "));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none("move what these share to a file of its own", circles(&source().imports()));
}

#[test]
fn no_command_imports_another() {
    let command = |module: &str| Some(module.strip_prefix("sessions::cmd::")?.split("::").next()?.to_owned());
    let imports = source().imports();
    let across =
        edges(&imports).filter(|(from, to)| command(from).zip(command(to)).is_some_and(|(a, b)| a != b));
    assert_none("move what these share to core or ui", across.map(|(from, to)| format!("{from} -> {to}")));
}

#[test]
fn layers_import_only_downwards() {
    let layer = |module: &str| {
        let found = LAYERS.iter().position(|layer| is_within(module, layer));
        found.unwrap_or_else(|| panic!("give {module} a place in LAYERS"))
    };
    let imports = source().imports();
    let upwards = edges(&imports).filter(|(from, to)| layer(from) < layer(to));
    assert_none("these import from a higher layer", upwards.map(|(from, to)| format!("{from} -> {to}")));
}

#[test]
fn only_system_has_unsafe_code() {
    let modules = source().with_unsafe();
    assert!(modules.iter().any(|module| is_within(module, "system")));
    assert_none("move the unsafe code to system", modules.into_iter().filter(|it| !is_within(it, "system")));
}

#[test]
fn imports_are_followed_through_reexports_aliases_and_macros() {
    let home = support::Home::new();
    for (file, text) in [
        ("lib.rs", "mod a; mod d; #[cfg_attr(unix, path = \"e_unix.rs\")] mod e;"),
        ("a/mod.rs", "mod b; mod c; pub use b::B; pub use self::c::C as Alias; pub struct Own;"),
        ("a/b.rs", "use super::Alias; #[cfg(test)] mod tests { use crate::d::D; }"),
        ("a/c.rs", "// use crate::d::D;\nuse crate::{a::{self as parent}}; fn f() { m!(parent::Own); }"),
        ("d.rs", "mod inner { use super::super::a::B; } fn f() { crate::e::f(); }"),
        ("e_unix.rs", "use crate::d::*;"),
    ] {
        home.write(format!("src/{file}"), text);
    }
    let imports = Graph::read(&home.path("src")).imports();
    let found: Vec<String> = edges(&imports).map(|(from, to)| format!("{from}>{to}")).collect();
    assert_eq!(found, ["a>a::b", "a>a::c", "a::b>a::c", "a::c>a", "d>a::b", "d>e", "e>d"]);
    assert_eq!(
        Vec::from_iter(circles(&imports)),
        ["a -> a::b -> a::c -> a", "a -> a::c -> a", "d -> e -> d"]
    );
}
