//! Paths that are short enough to show. The end of a path tells it apart, so it is the start that gives way.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::text::{self, one_line, short_path};

/// On one line of at most `width` cells, such as `…/src/main.rs`. The last name is cut only if it alone is too wide.
pub fn fit(path: &str, width: usize) -> String {
    let path = one_line(path);
    if path.width() <= width {
        return path;
    }
    let folders = path.trim_end_matches('/');
    let mut ends = folders.match_indices('/').map(|(slash, _)| &path[slash..]);
    match ends.find(|end| end.width() < width) {
        Some(end) => format!("…{end}"),
        None => text::fit(&path[folders.rfind('/').map_or(0, |slash| slash + 1)..], width),
    }
}

/// The path from the project's folder if it is inside, and otherwise with `~` for the home folder.
pub fn relative(path: &Path, project: &Path) -> String {
    match path.strip_prefix(project) {
        Ok(rest) if project.parent().is_some() && rest.as_os_str().is_empty() => ".".into(),
        Ok(rest) if project.parent().is_some() => rest.display().to_string(),
        _ => short_path(path),
    }
}

/// The text with each path inside the project written from the project's folder.
pub fn relative_in(text: &str, project: &Path) -> String {
    if project.parent().is_none() {
        return text.into();
    }
    let prefix = format!("{}/", project.display());
    let is_in_path = |letter: char| letter.is_alphanumeric() || "/._-~".contains(letter);
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(&prefix) {
        result += before;
        if before.ends_with(is_in_path) {
            result += &prefix;
        } else if !after.starts_with(is_in_path) {
            result += "./";
        }
        rest = after;
    }
    result + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_keeps_its_last_name() {
        let fitted = [20, 19, 13, 12, 8, 5].map(|width| fit("/code/ap/src/main.rs", width));
        assert_eq!(
            fitted,
            ["/code/ap/src/main.rs", "…/ap/src/main.rs", "…/src/main.rs", "…/main.rs", "main.rs", "main…"]
        );
        assert_eq!(fit("some/new/folder/", 10), "…/folder/");
    }

    #[test]
    fn only_whole_paths_in_the_project_become_relative() {
        let text = "cat /app/a '/app/b c' /backup/app/d /app2/e; ls /app/";
        assert_eq!(relative_in(text, Path::new("/app")), "cat a 'b c' /backup/app/d /app2/e; ls ./");
        assert_eq!(relative_in(text, Path::new("/")), text);
        assert_eq!(relative_in(text, Path::new("")), text);
    }
}
