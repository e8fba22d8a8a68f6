//! Which module names an item of which other. A name that is re-exported counts for the module that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Modules are named as in `badge::store`. Each is one file, or one file for each operating system.
pub type Imports = BTreeMap<String, BTreeSet<String>>;
type Segments = Vec<String>;

#[derive(Default)]
pub struct Graph(BTreeMap<Segments, Module>);

#[derive(Default)]
struct Module {
    /// The names that its `use` lines bring in, with the paths as they are written there.
    names: BTreeMap<String, Segments>,
    /// Every path that it mentions.
    paths: Vec<Segments>,
    has_unsafe: bool,
}

impl Graph {
    /// Reads the library in this folder, without its unit tests.
    pub fn read(folder: &Path) -> Self {
        let mut graph = Self::default();
        graph.read_file(&[], &folder.join("lib.rs"), folder);
        graph
    }

    pub fn imports(&self) -> Imports {
        let imports_of = |(name, module): (&Segments, &Module)| {
            let owners = module.paths.iter().filter_map(|path| self.resolve(name, path));
            let others = owners.filter(|(owner, is_item)| *is_item && owner != name);
            (name.join("::"), others.map(|(owner, _)| owner.join("::")).collect())
        };
        self.0.iter().map(imports_of).collect()
    }

    pub fn with_unsafe(&self) -> Vec<String> {
        self.0.iter().filter(|(_, module)| module.has_unsafe).map(|(name, _)| name.join("::")).collect()
    }

    /// The module in which a path ends, and whether it ends at an item there. `None` for another crate's.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<(Segments, bool)> {
        let mut here = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&here[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "self" => {}
                "crate" => here.clear(),
                "super" => drop(here.pop()),
                _ if self.0.contains_key(&child) => here = child,
                // `use a::a;` names a function after its module.
                _ => match self.0[&here].names.get(segment).filter(|written| written[0] != *segment) {
                    Some(written) => match self.resolve(&here, written)? {
                        (module, false) => here = module,
                        item => return Some(item),
                    },
                    None if index == 0 => return None,
                    None => return Some((here, true)),
                },
            }
        }
        Some((here, false))
    }

    fn read_file(&mut self, name: &[String], file: &Path, children: &Path) {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.0.entry(name.to_vec()).or_default();
        self.scan(name, text.parse().unwrap(), children, 0);
    }

    /// `depth` counts the inline modules around these tokens. They belong to their file.
    fn scan(&mut self, name: &[String], stream: TokenStream, children: &Path, depth: usize) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut attributes = String::new();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first.to_string().as_str(), after) {
                ("#", [TokenTree::Group(attribute), after @ ..]) => {
                    attributes += &attribute.to_string();
                    rest = after;
                    continue;
                }
                ("pub", _) => {
                    rest = after;
                    continue;
                }
                ("mod", [_, _, after @ ..]) if attributes.replace(' ', "").contains("[cfg(test)]") => after,
                ("mod", [_, TokenTree::Group(body), after @ ..]) => {
                    self.scan(name, body.stream(), children, depth + 1);
                    after
                }
                ("mod", [child, _, after @ ..]) => {
                    self.read_child(name, &child.to_string(), &attributes, children);
                    after
                }
                _ => self.scan_one(name, rest, children, depth),
            };
            attributes.clear();
        }
    }

    /// Takes a `use` line, a path, a group or a single token, and returns what follows.
    fn scan_one<'a>(
        &mut self,
        name: &[String],
        tokens: &'a [TokenTree],
        children: &Path,
        depth: usize,
    ) -> &'a [TokenTree] {
        let module = self.0.get_mut(name).unwrap();
        let from_file = |mut path: Segments| {
            path.iter_mut().take(depth).take_while(|it| *it == "super").for_each(|it| *it = "self".into());
            path
        };
        match &tokens[0] {
            TokenTree::Group(group) => self.scan(name, group.stream(), children, depth),
            TokenTree::Ident(word) if word == "unsafe" => module.has_unsafe = true,
            TokenTree::Ident(word) if word == "use" && matches!(tokens[1], TokenTree::Ident(_)) => {
                let end = tokens.iter().position(|token| token.to_string() == ";").unwrap();
                for (alias, path) in leaves(&[], &tokens[1..end]) {
                    module.names.insert(alias, from_file(path.clone()));
                    module.paths.push(from_file(path));
                }
                return &tokens[end..];
            }
            TokenTree::Ident(_) => {
                let (path, rest) = take_path(tokens);
                if path.len() > 1 {
                    module.paths.push(from_file(path));
                }
                return rest;
            }
            _ => {}
        }
        &tokens[1..]
    }

    fn read_child(&mut self, parent: &[String], child: &str, attributes: &str, folder: &Path) {
        let name = [parent, &[child.to_owned()]].concat();
        let mut files: Vec<_> =
            attributes.split('"').filter(|it| it.ends_with(".rs")).map(|it| folder.join(it)).collect();
        files.extend([format!("{child}.rs"), format!("{child}/mod.rs")].map(|file| folder.join(file)));
        for file in files.iter().filter(|file| file.exists()) {
            self.read_file(&name, file, &folder.join(child));
        }
    }
}

/// The words of `a::b::c`, and the tokens after them.
fn take_path(mut tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    let mut path = Vec::new();
    while let [TokenTree::Ident(word), rest @ ..] = tokens {
        path.push(word.to_string());
        match rest {
            [one, two, rest @ ..] if is_colon(one) && is_colon(two) => tokens = rest,
            _ => return (path, rest),
        }
    }
    (path, tokens)
}

/// Each name that a `use` tree brings in, with its whole path.
fn leaves(prefix: &[String], tree: &[TokenTree]) -> Vec<(String, Segments)> {
    let (words, rest) = take_path(tree);
    let mut path = [prefix, &words].concat();
    match rest {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => {
            let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
            let branches = tokens.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty());
            branches.flat_map(|branch| leaves(&path, branch)).collect()
        }
        [_as, alias] => vec![(alias.to_string(), path)],
        [glob] => vec![(glob.to_string(), [path, vec![glob.to_string()]].concat())],
        _ => {
            path.pop_if(|last| last == "self");
            vec![(path.last().unwrap().clone(), path)]
        }
    }
}
