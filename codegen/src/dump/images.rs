//! The assemblies of a dump.

/// An assembly, from the list at the top of a dump.
pub(super) struct Image<'a> {
    /// The `TypeDefIndex` of the assembly's first type.
    first_index: usize,
    name: &'a str,
}

impl<'a> Image<'a> {
    /// Parses a line such as `// Image 1: System.dll - 1162`.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (_, rest) = line.strip_prefix("// Image ")?.split_once(": ")?;
        let (name, first_index) = rest.rsplit_once(" - ")?;
        Some(Self {
            first_index: first_index.trim().parse().ok()?,
            name: assembly_name(name),
        })
    }

    /// Returns the assembly of the type with this `TypeDefIndex`.
    pub fn assembly_of(images: &[Self], index: usize) -> Option<&'a str> {
        let count = images.partition_point(|image| image.first_index <= index);
        Some(images[..count].last()?.name)
    }
}

/// Returns the name of the assembly in the file `file_name`.
pub(super) fn assembly_name(file_name: &str) -> &str {
    let file_name = file_name.trim_ascii();
    file_name.strip_suffix(".dll").unwrap_or(file_name)
}
