//! Tells the output of Il2CppDumper from that of other tools.
//!
//! Several tools write a `dump.cs` that looks like Il2CppDumper's but means something else, so each
//! is recognised and refused by name. Published dumps are often trimmed, and so a tool is known by
//! any one of several marks.

use super::header::{Header, Kind};
use crate::diagnostics::Problem;
use crate::source::{self, SourceFile};

/// How many types of each kind are read to find the marks.
const SAMPLE: usize = 32;

/// The offsets at which the fields of an object start, in a 32-bit and a 64-bit build.
const OBJECT_HEADERS: [usize; 2] = [8, 16];

const ADVICE: &str = "make the dump with Il2CppDumper, or with the `il2cpp_dumper` crate, which \
                      also reads Unity 6000.3 and later; or declare the types by hand";

/// Facts about lines that are not part of any type. The scan of the dump notes them.
#[derive(Default)]
pub(super) struct Marks {
    /// Some line starts with `// Dll :`.
    pub names_dlls: bool,
    /// Some `// Image` line does not end in the index of a type.
    pub has_image_without_index: bool,
    /// Some line declares a type with the keyword `delegate`.
    pub has_delegate_keyword: bool,
}

/// What differs between the versions and settings of Il2CppDumper, and between games.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// The offset of a struct's first byte. Early versions count an object's header.
    pub struct_start: usize,
    /// Whether the offsets come from a 32-bit build of the game.
    pub is_32_bit: bool,
    /// Whether fields are listed at all, which is a setting of the tool.
    pub lists_fields: bool,
}

#[derive(Clone, Copy)]
enum OtherTool {
    Zygisk,
    /// One of the many tools that are built like Zygisk-Il2CppDumper.
    InsideTheGame,
    Inspector,
    Frida,
    Decompiler,
}

impl OtherTool {
    fn refuse(self, origin: &str) -> Problem {
        let loses_nesting =
            "it leaves out the outer type of a nested type, so types cannot be told apart";
        let other_format = "its format is not read";
        let (tool, reason) = match self {
            Self::Zygisk => ("Zygisk-Il2CppDumper", loses_nesting),
            Self::InsideTheGame => (
                "Zygisk-Il2CppDumper or another tool that runs inside the game",
                loses_nesting,
            ),
            Self::Inspector => ("Il2CppInspector", other_format),
            Self::Frida => ("frida-il2cpp-bridge or a tool like it", other_format),
            Self::Decompiler => ("Cpp2IL or a decompiler such as dnSpy", other_format),
        };
        let message =
            format!("`{origin}` is not a `dump.cs` of Il2CppDumper: it comes from {tool}");
        Problem::unplaced(message).note(reason).help(ADVICE)
    }
}

/// Returns the dialect of a dump in which the scan found `headers` and `marks`, or an error if
/// another tool wrote it.
pub(super) fn recognise(
    file: &SourceFile,
    headers: &[Header<'_>],
    marks: &Marks,
) -> Result<Dialect, Problem> {
    if marks.has_delegate_keyword && !headers.is_empty() {
        return Err(OtherTool::Inspector.refuse(&file.origin));
    }
    if headers.is_empty() {
        return Err(not_a_dump(file));
    }
    let sample = Sample::of(headers);
    let dialect = Dialect {
        struct_start: sample.struct_start(),
        // The first field of a class follows the object header, which is two pointers long.
        is_32_bit: headers.iter().any(|header| {
            header.namespace == "System"
                && matches!(header.name, "String" | "Delegate")
                && header.first_offset() == Some(8)
        }),
        lists_fields: sample.enums.is_empty() || sample.enums.iter().any(|it| it.has_fields()),
    };
    match other_tool(headers, &sample, marks, dialect) {
        Some(tool) => Err(tool.refuse(&file.origin)),
        None => Ok(dialect),
    }
}

fn other_tool(
    headers: &[Header<'_>],
    sample: &Sample<'_>,
    marks: &Marks,
    dialect: Dialect,
) -> Option<OtherTool> {
    // Il2CppInspector writes real C#, in which a nested type is inside its outer type's braces, and
    // an enum's constants have no type.
    let is_csharp =
        |line: &str| line.contains("// TypeDefIndex") || line.split(' ').nth(1) == Some("=");
    let is_placeholder = |header: &Header<'_>| header.namespace.ends_with(" namespace>");
    if sample.lines().any(is_csharp) || headers.iter().any(is_placeholder) {
        return Some(OtherTool::Inspector);
    }
    // A tool inside the game asks the runtime, which has no keywords for types, no type indices,
    // and offsets that count the object header.
    let lacks_keywords = |line: &str| {
        let marks = [
            "Void .ctor(",
            "Void Invoke(",
            "Int32 value__",
            "Byte value__",
        ];
        marks.iter().any(|mark| line.contains(mark))
    };
    let has_indices = headers.iter().any(|header| header.index.is_some());
    let is_from_runtime = sample.lines().any(lacks_keywords)
        || !has_indices && dialect.struct_start != 0
        || !has_indices && marks.names_dlls && marks.has_image_without_index;
    is_from_runtime.then_some(if marks.names_dlls {
        OtherTool::Zygisk
    } else {
        OtherTool::InsideTheGame
    })
}

/// Returns the error for a file in which no type has the form that Il2CppDumper gives it.
fn not_a_dump(file: &SourceFile) -> Problem {
    const MARKS: &[(&str, OtherTool)] = &[
        ("Il2CppInspector", OtherTool::Inspector),
        (" - Assembly: ", OtherTool::Inspector),
        ("); // TypeDefIndex", OtherTool::Inspector),
        ("[Token(Token = ", OtherTool::Decompiler),
        ("// Token: 0x", OtherTool::Decompiler),
        ("//Field offset: ", OtherTool::Decompiler),
        ("System.Void ", OtherTool::Frida),
        (" : System.", OtherTool::Frida),
    ];
    if let Some((_, tool)) = MARKS.iter().find(|(mark, _)| file.text.contains(mark)) {
        return tool.refuse(&file.origin);
    }
    let message = format!("`{}` is not a `dump.cs` of Il2CppDumper", file.origin);
    Problem::unplaced(message)
        .note("it has no type after a `// Namespace:` line")
        .note(source::ENCODINGS)
        .help(ADVICE)
}

/// The first few types of each kind that has a mark in its body.
struct Sample<'a> {
    enums: Vec<&'a Header<'a>>,
    structs: Vec<&'a Header<'a>>,
    delegates: Vec<&'a Header<'a>>,
}

impl<'a> Sample<'a> {
    fn of(headers: &'a [Header<'a>]) -> Self {
        let first = |kind| {
            let is_wanted = |it: &&Header<'_>| it.kind == kind && it.arity() == 0;
            headers.iter().filter(is_wanted).take(SAMPLE).collect()
        };
        Self {
            enums: first(Kind::Enum),
            structs: first(Kind::Struct),
            delegates: first(Kind::Delegate),
        }
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        let all = self
            .enums
            .iter()
            .chain(&self.structs)
            .chain(&self.delegates);
        all.flat_map(|header| header.member_lines().take(SAMPLE))
    }

    /// Returns the lowest offset at which a value type starts, if that is the size of an object
    /// header, and otherwise 0.
    fn struct_start(&self) -> usize {
        let value_types = self.enums.iter().chain(&self.structs);
        let lowest = value_types.filter_map(|header| header.first_offset()).min();
        lowest.filter(|it| OBJECT_HEADERS.contains(it)).unwrap_or(0)
    }
}
