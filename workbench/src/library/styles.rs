//! The catalogue of styles: those that are built in, and a team's own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use ironhide_engine::limits::STATE_BYTES;
use ironhide_engine::{LoadError, Styles};

use super::sources::{LibraryError, list, unreadable};
use crate::io::read_text;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/styles");

/// Parsed when a case is first needed, which in most commands it never is.
pub(super) static BUILT_IN: LazyLock<Styles> = LazyLock::new(|| {
    let mut styles = Styles::default();
    for file in FILES.files() {
        let (path, text) =
            (file.path().to_string_lossy(), file.contents_utf8().unwrap_or_default());
        styles.add(&path, text).expect("the built-in styles are tested");
    }
    styles
});

/// The text of each file of styles, by its path.
pub type StyleFiles = BTreeMap<String, String>;

/// Reads these files, and the TOML files in these folders.
pub fn read_styles(paths: &[PathBuf]) -> Result<StyleFiles, LibraryError> {
    let mut files = StyleFiles::new();
    for path in paths {
        let mut found = if path.is_file() { vec![path.clone()] } else { list(path)? };
        // `ours.toml.txt` is read too: passing over it would shrink the suite unseen.
        found.retain(|it| {
            let name = it.to_string_lossy().to_lowercase();
            it == path || name.trim_end_matches(".txt").ends_with(".toml")
        });
        if found.is_empty() {
            return Err(LibraryError::NoStyles(path.clone()));
        }
        for file in found {
            let text = read_text(&file, STATE_BYTES).map_err(unreadable(&file))?;
            files.insert(file.display().to_string(), text);
        }
    }
    Ok(files)
}

/// The built-in styles, and those in these files.
pub(super) fn load_styles(files: &StyleFiles) -> Result<Styles, LoadError> {
    let mut styles = BUILT_IN.clone();
    files.iter().try_for_each(|(path, text)| styles.add(path, text))?;
    Ok(styles)
}
