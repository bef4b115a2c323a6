//! The cmdlets that change files, as the POSIX programs that do the same.

use super::effects::KnownGlob;

/// A program and its arguments.
pub type PosixCall = (&'static str, Vec<KnownGlob>);

/// `None` for any other program. Names are read in any letter case.
pub fn as_posix(cmdlet: &str, arguments: &[KnownGlob]) -> Option<PosixCall> {
    let (paths, target) = operands(arguments);
    let with_target = |target: KnownGlob| paths.iter().cloned().chain([target]).collect();
    Some(match cmdlet.to_ascii_lowercase().as_str() {
        // A missing file does not stop a script.
        "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
            ("rm", with_target(Some("-f".to_owned())))
        }
        "move-item" | "mi" | "mv" | "move" => ("mv", with_target(target)),
        "rename-item" | "rni" | "ren" => {
            let old = paths.first()?.as_deref()?;
            let folder = &old[..old.rfind('/').map_or(0, |slash| slash + 1)];
            (
                "mv",
                with_target(target.map(|name| format!("{folder}{name}"))),
            )
        }
        "copy-item" | "cpi" | "cp" | "copy" => ("cp", with_target(target)),
        "set-content" | "add-content" | "ac" | "out-file" | "tee-object" | "new-item" => {
            ("tee", paths)
        }
        "set-location" | "sl" | "chdir" | "push-location" => ("cd", paths),
        "pop-location" => ("popd", paths),
        _ => return None,
    })
}

/// The paths that it works on, and where they go. Each is named, or else known by its position.
fn operands(arguments: &[KnownGlob]) -> (Vec<KnownGlob>, KnownGlob) {
    let mut paths = None;
    let mut target = None;
    let mut unnamed = Vec::new();
    let mut words = arguments.iter().cloned().peekable();
    while let Some(word) = words.peek() {
        let Some(name) = word
            .as_ref()
            .and_then(|it| it.strip_prefix('-'))
            .map(str::to_ascii_lowercase)
        else {
            unnamed.push(list(&mut words));
            continue;
        };
        words.next();
        match name.as_str() {
            "path" | "literalpath" | "filepath" => paths = Some(list(&mut words)),
            "destination" | "newname" => target = Some(list(&mut words)),
            "value" | "encoding" | "erroraction" | "ea" | "itemtype" | "filter" | "include"
            | "exclude" => drop(list(&mut words)),
            _ => {}
        }
    }
    let mut unnamed = unnamed.into_iter();
    let paths = paths.or_else(|| unnamed.next()).unwrap_or_default();
    let target = target
        .or_else(|| unnamed.next())
        .and_then(|mut it| it.pop()?);
    (paths, target)
}

/// One value, or several with commas between them.
fn list(words: &mut impl Iterator<Item = KnownGlob>) -> Vec<KnownGlob> {
    let mut items = Vec::new();
    for word in words {
        let Some(word) = word else {
            items.push(None);
            break;
        };
        items.extend(
            word.split(',')
                .filter(|it| !it.is_empty())
                .map(|it| Some(it.to_owned())),
        );
        if !word.ends_with(',') {
            break;
        }
    }
    items
}
