//! Writes small dumps in the format of Il2CppDumper, and imports from them.

use std::fmt::Write;
use std::fs;

use il2cpp_delegates_build::{__import, Builder};

#[derive(Clone, Default)]
pub struct Sample {
    images: String,
    types: String,
    image_count: usize,
    type_count: usize,
}

impl Sample {
    pub fn new() -> Self {
        Self::default().assembly("Main")
    }

    /// Starts an assembly, which holds the types that follow.
    pub fn assembly(mut self, name: &str) -> Self {
        let Self {
            image_count,
            type_count,
            ..
        } = self;
        writeln!(
            self.images,
            "// Image {image_count}: {name}.dll - {type_count}"
        )
        .unwrap();
        self.image_count += 1;
        self
    }

    /// Adds a type. `header` is its line up to the comment, and `members` are the lines of its body.
    pub fn ty(mut self, namespace: &str, header: &str, members: &[&str]) -> Self {
        let index = self.type_count;
        self.type_count += 1;
        let body: String = members.iter().map(|line| format!("\n\t{line}")).collect();
        let end = if body.is_empty() { "}" } else { "\n}" };
        self.types += &format!(
            "\n// Namespace: {namespace}\n{header} // TypeDefIndex: {index}\n{{{body}{end}\n"
        );
        self
    }

    pub fn class(self, namespace: &str, name: &str) -> Self {
        self.ty(namespace, &format!("public class {name}"), &[])
    }

    /// Adds a struct. Each field is a declaration and an offset.
    pub fn structure(self, namespace: &str, name: &str, fields: &[(&str, usize)]) -> Self {
        let line = |(field, offset): &(&str, usize)| format!("public {field}; // {offset:#X}");
        let lines: Vec<_> = fields.iter().map(line).collect();
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();
        self.ty(namespace, &format!("public struct {name}"), &lines)
    }

    pub fn enumeration(self, namespace: &str, name: &str, underlying: &str) -> Self {
        let value = format!("public {underlying} value__; // 0x0");
        self.ty(namespace, &format!("public enum {name}"), &[&value])
    }

    pub fn delegate(self, namespace: &str, name: &str, parameters: &str) -> Self {
        let header = format!("public sealed class {name} : MulticastDelegate");
        let invoke = format!("public virtual void Invoke({parameters}) {{ }}");
        self.ty(namespace, &header, &["// Methods", &invoke])
    }

    pub fn text(&self) -> String {
        self.images.clone() + &self.types
    }

    pub fn import(&self, types: &[&str]) -> Imported {
        import(&self.text(), types)
    }

    /// Returns the code that `declarations` generate with this dump.
    #[track_caller]
    pub fn code(&self, declarations: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("dump.cs"), self.text()).unwrap();
        let text = format!("dump = 'dump.cs'\n{declarations}");
        let builder = Builder::from_text(folder.path().join("delegates.toml"), text);
        builder.generate().unwrap().code().to_owned()
    }
}

#[derive(Debug)]
pub struct Imported {
    /// The declarations, unless there were errors.
    toml: Option<String>,
    diagnostics: String,
}

/// Imports `types` from the dump `text`. Whatever is printed must generate without the dump.
pub fn import(text: &str, types: &[&str]) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("dump.cs");
    fs::write(&dump, text).unwrap();
    let types: Vec<_> = types.iter().map(|&ty| ty.to_owned()).collect();
    let (toml, diagnostics) = match __import(&dump, &types) {
        Ok((toml, warnings)) => (Some(toml), warnings),
        Err(errors) => (None, errors),
    };
    if let Some(toml) = &toml {
        Builder::from_text("imported.toml", toml)
            .generate()
            .unwrap();
    }
    Imported {
        toml,
        diagnostics: diagnostics.to_string(),
    }
}

impl Imported {
    /// Asserts that the declarations have each of `parts`, and that there was no warning.
    #[track_caller]
    pub fn has(&self, parts: &[&str]) {
        self.warns(parts, &[]);
        assert_eq!(self.diagnostics, "");
    }

    /// Asserts that the declarations have each of `parts`, and the warnings each of `words`.
    #[track_caller]
    pub fn warns(&self, parts: &[&str], words: &[&str]) {
        let toml = self.toml.as_ref().expect(&self.diagnostics);
        for part in parts {
            assert!(
                toml.contains(part),
                "no `{part}` in:\n{toml}\n{}",
                self.diagnostics
            );
        }
        self.says(words);
    }

    /// Asserts that nothing was imported, and that the errors have each of `words`.
    #[track_caller]
    pub fn is_refused(&self, words: &[&str]) {
        assert_eq!(self.toml, None);
        self.says(words);
    }

    #[track_caller]
    fn says(&self, words: &[&str]) {
        for word in words {
            assert!(
                self.diagnostics.contains(word),
                "no `{word}` in:\n{}",
                self.diagnostics
            );
        }
    }
}
