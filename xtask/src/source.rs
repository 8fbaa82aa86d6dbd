//! The source of each measured mod.

use std::fmt;

use crate::members::{self, Kind, MOST_MEMBERS, Member, Signatures};
use crate::signatures::parameters;

/// The numbers of delegates at which a series of mods is measured.
pub const COUNTS: [usize; 3] = [1, 100, 1000];
pub const MOST: usize = COUNTS[2];

/// A mod that is built only to be measured. All of them have the same [`COMMON`] part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mod {
    /// Uses `std`, and no delegate.
    Empty,
    /// This many handlers of one delegate type.
    Handlers(usize),
    /// This many delegate types, each with its own signature and one handler.
    Types(usize),
    /// Like `Handlers`, but each call site moves its delegate into a function of the mod. In the
    /// other mods, a call site lends the delegate's pointer to the game and then drops the
    /// delegate.
    Moved(usize),
    /// Like `Handlers`, but each record is an initialised static in `.data`.
    Constants(usize),
    /// Like `Handlers(1)`, but it also declares a hundred types and handlers that it never uses.
    Unused,
    /// Like `Handlers(1)`, with a closure that has a destructor.
    Closure,
    /// Like `Closure`, and it subscribes a second closure to an event that it names by a string.
    Subscribe,
    /// Like `Closure`, and it adds a second closure to a `UnityEvent` with `listen`.
    Listen,
    /// Like `Closure`, and it uses this many members of one kind.
    Members(Kind, Signatures, usize),
    /// Like `Closure`, and it uses one member of each kind.
    EachKind,
    /// Like `Closure`, but it also declares a hundred members of each kind, and uses none.
    NoMemberUsed,
    /// Like `EachKind`, but it also declares a hundred more members of each kind.
    FewMembersUsed,
    /// Like `Closure`, and it posts a job to the main thread.
    Post,
    /// Like `Post`, and it spawns a future that awaits a `Task<int>`, an `AsyncOperation` and a frame.
    Await,
}

/// The code that every measured mod has. It formats, locks, prints and catches panics, so that the
/// parts of `std` that any real mod uses are not charged to the library. `report` can panic, so the
/// optimiser cannot remove a handler's panic guard.
const COMMON: &str = r#"
#![allow(dead_code, unused_variables)]
use std::ffi::c_void;
use std::sync::Mutex;

mod delegates { include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }

unsafe extern "C" { safe fn add_listener(delegate: *mut c_void); }

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[inline(never)]
fn report(source: u32, value: i32) {
    LOG.lock().unwrap().push(format!("{source}: {value}"));
}

#[unsafe(no_mangle)]
extern "C" fn load() {
    let _ = std::panic::catch_unwind(|| {
        report(0, install().inspect_err(|error| eprintln!("{error}")).is_ok().into());
        eprintln!("{}", LOG.lock().unwrap().len());
    });
}
"#;

const CLOSURE: &str = "
    let source = Box::new(std::hint::black_box(1));
    add_listener(delegates::Event0::new(move |value, _, _| report(*source, value))?.as_ptr());
";

const SUBSCRIBE: &str = r#"
    let player: il2cpp_delegates::Local<'_> = unsafe { game_object() };
    delegates::Event0::new(|a, _, _| report(0, a))?.subscribe(&player, "changed")?.detach();
"#;

const UNITY_ACTION: &str = "delegates.Clicked = 'UnityEngine.Events.UnityAction<int, int, int>'\n";

const LISTEN_TO_UNITY_EVENT: &str = "
    let event: il2cpp_delegates::Local<'_> = unsafe { game_object() };
    delegates::Clicked::new(|a, _, _| report(0, a))?.listen(&event)?.detach();
";

const POST: &str = "
    il2cpp_delegates::main_thread::init()?;
    il2cpp_delegates::main_thread::post(|| report(0, 1))?;
";

const AWAITED: &str = "
types.'System.Threading.Tasks.Task<int>'.class = true
types.'UnityEngine.AsyncOperation'.class = true
";

const AWAIT: &str = "
    let task = il2cpp_delegates::SafePtr::new(unsafe { game_object::<delegates::Task_int>() });
    let operation = il2cpp_delegates::SafePtr::new(unsafe { game_object::<delegates::AsyncOperation>() });
    il2cpp_delegates::main_thread::spawn(async move {
        operation.await?;
        il2cpp_delegates::main_thread::next_frame().await;
        Ok(report(0, task.await?))
    })?.detach();
";

/// Gets an object as a callback's argument would, so that no cast is charged to its members.
const GAME_OBJECT: &str = r#"
unsafe fn game_object<T>() -> il2cpp_delegates::Local<'static, T> {
    unsafe extern "C" { safe fn find_object() -> *mut c_void; }
    unsafe { std::mem::transmute(find_object()) }
}
"#;

const PLAYER: &str = "    let player = unsafe { game_object::<delegates::Player>() };\n";

const LISTEN: &str = "
#[inline(never)]
fn listen(delegate: delegates::Event0) { add_listener(delegate.as_ptr()) }
";

/// The call sites are split among functions. A real mod has no function with a thousand of them,
/// and in a function that long ARM64 needs two branches for each `?`.
const CALL_SITES_PER_FUNCTION: usize = 100;

/// The source for [`Mod::Constants`], which measures the alternative of filling in records at
/// compile time. It shows that design at its smallest: a record is only Unity 2022's 88-byte
/// `MethodInfo`, and a call site passes only its address. This code is never run.
const CONSTANT_RECORDS: &str = "
use il2cpp_delegates::__private as rt;

#[repr(C)]
struct MethodInfo { code: [*const (); 3], name: *const std::ffi::c_char, rest: [usize; 7] }

extern \"C\" fn invoker() {}

#[inline(never)]
unsafe fn make(record: *mut MethodInfo) -> rt::Result<delegates::Event0> {
    unsafe {
        let name = rt::CStr::from_ptr((*record).name);
        delegates::Event0::__handler(&*record.cast(), (*record).code[0], name)
    }
}

macro_rules! constant {
    ($handler:ident) => {{
        unsafe extern \"C-unwind\" fn trampoline(
            a: rt::Abi<i32>, b: rt::Abi<i32>, c: rt::Abi<i32>, _: &rt::Record,
        ) -> rt::Abi<()> {
            unsafe { delegates::Event0::__call($handler, (a, b, c)) }
        }
        static mut RECORD: MethodInfo = MethodInfo {
            code: [trampoline as _, trampoline as _, invoker as _],
            name: concat!(stringify!($handler), \"\\0\").as_ptr().cast(),
            rest: [0; 7],
        };
        unsafe { make(&raw mut RECORD) }
    }};
}
";

impl Mod {
    /// The number of handlers that the mod uses.
    pub fn delegates(self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Handlers(count)
            | Self::Types(count)
            | Self::Moved(count)
            | Self::Constants(count) => count,
            _ => 1,
        }
    }

    /// Whether the mod has all that [`Mod::Closure`] has.
    pub fn has_closure(self) -> bool {
        matches!(
            self,
            Self::Closure
                | Self::Subscribe
                | Self::Listen
                | Self::Members(..)
                | Self::EachKind
                | Self::NoMemberUsed
                | Self::FewMembersUsed
        ) || self.is_async()
    }

    /// Whether the mod needs the feature `async`.
    pub fn is_async(self) -> bool {
        matches!(self, Self::Post | Self::Await)
    }

    /// The members that the mod uses.
    pub fn used_members(self) -> Vec<Member> {
        match self {
            Self::Members(kind, signatures, count) => series(&[kind], signatures, count),
            Self::EachKind | Self::FewMembersUsed => series(&Kind::ALL, Signatures::New, 1),
            _ => Vec::new(),
        }
    }

    /// The number of Unity's and .NET's members that the library itself uses in this mod.
    pub fn library_members(self) -> usize {
        match self {
            Self::Post => 6,
            Self::Await => 16,
            _ => 0,
        }
    }

    fn declared_members(self) -> Vec<Member> {
        match self {
            Self::NoMemberUsed => series(&Kind::ALL, Signatures::New, MOST_MEMBERS),
            Self::FewMembersUsed => series(&Kind::ALL, Signatures::New, 1 + MOST_MEMBERS),
            _ => self.used_members(),
        }
    }

    /// The delegate type of each declared handler.
    fn handlers(self) -> Vec<usize> {
        match self {
            Self::Types(count) => (0..count).collect(),
            Self::Unused => (0..=100).collect(),
            _ => vec![0; self.delegates()],
        }
    }

    pub fn delegates_toml(self) -> String {
        let mut types = self.handlers();
        types.dedup();
        let types = types.into_iter().map(|ty| {
            let [a, b, c] = parameters(ty).map(|(csharp, _)| csharp);
            format!("delegates.Event{ty} = 'System.Action<{a}, {b}, {c}>'\n")
        });
        let handlers = self.handlers().into_iter().enumerate().map(|(n, ty)| {
            format!("handlers.on_event_{n} = {{ delegate = 'Event{ty}', function = 'crate::on_event_{n}' }}\n")
        });
        let mut text: String = types.chain(handlers).collect();
        text += match self {
            Self::Listen => UNITY_ACTION,
            Self::Await => AWAITED,
            _ => "",
        };
        text + &members::declare(&self.declared_members())
    }

    pub fn lib_rs(self) -> String {
        let mut text = COMMON.to_owned();
        text += match self {
            Self::Constants(_) => CONSTANT_RECORDS,
            Self::Moved(_) => LISTEN,
            _ if self.has_closure() => GAME_OBJECT,
            _ => "",
        };
        // Each handler passes its own number, so that the optimiser cannot merge two handlers.
        for (n, ty) in self.handlers().into_iter().enumerate() {
            let [a, b, c] = parameters(ty).map(|(_, rust)| rust);
            text +=
                &format!("fn on_event_{n}(a: {a}, b: {b}, c: {c}) {{ report({n}, a as i32) }}\n");
        }
        let call_sites: Vec<_> = (0..self.delegates()).map(|n| self.call_site(n)).collect();
        let mut install = if self.has_closure() { CLOSURE } else { "" }.to_owned();
        if self.is_async() {
            install += POST;
        }
        install += match self {
            Self::Await => AWAIT,
            Self::Subscribe => SUBSCRIBE,
            Self::Listen => LISTEN_TO_UNITY_EVENT,
            _ => "",
        };
        let members = self.used_members();
        if !members.is_empty() {
            let has_player = members.iter().any(|it| it.kind != Kind::Constructor);
            let mut body = if has_player { PLAYER } else { "" }.to_owned();
            body.extend(members.into_iter().map(Member::call_site));
            text += &function("use_members", &body);
            install += "    use_members()?;\n";
        }
        for (n, group) in call_sites.chunks(CALL_SITES_PER_FUNCTION).enumerate() {
            text += &function(&format!("install_{n}"), &group.concat());
            install += &format!("    install_{n}()?;\n");
        }
        text + &function("install", &install)
    }

    fn call_site(self, n: usize) -> String {
        match self {
            Self::Moved(_) => format!("    listen(delegates::on_event_{n}()?);\n"),
            Self::Constants(_) => format!("    add_listener(constant!(on_event_{n})?.as_ptr());\n"),
            _ => format!("    add_listener(delegates::on_event_{n}()?.as_ptr());\n"),
        }
    }
}

/// Returns `count` members of each of `kinds`.
fn series(kinds: &[Kind], signatures: Signatures, count: usize) -> Vec<Member> {
    let of_kind = |&kind: &Kind| {
        (0..count).map(move |number| Member {
            kind,
            signatures,
            number,
        })
    };
    kinds.iter().flat_map(of_kind).collect()
}

fn function(name: &str, body: &str) -> String {
    format!(
        "#[inline(never)]\nfn {name}() -> il2cpp_delegates::Result<()> {{\n{body}    Ok(())\n}}\n"
    )
}

impl fmt::Display for Mod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("empty"),
            Self::Handlers(count) => write!(f, "handlers-{count}"),
            Self::Types(count) => write!(f, "types-{count}"),
            Self::Moved(count) => write!(f, "moved-{count}"),
            Self::Constants(count) => write!(f, "constants-{count}"),
            Self::Unused => f.write_str("unused"),
            Self::Closure => f.write_str("closure"),
            Self::Subscribe => f.write_str("subscribe"),
            Self::Listen => f.write_str("listen"),
            Self::Members(kind, Signatures::Shared, count) => write!(f, "{kind}-{count}"),
            Self::Members(kind, Signatures::New, count) => write!(f, "{kind}-signatures-{count}"),
            Self::EachKind => f.write_str("each-kind"),
            Self::NoMemberUsed => f.write_str("no-member-used"),
            Self::FewMembersUsed => f.write_str("few-members-used"),
            Self::Post => f.write_str("post"),
            Self::Await => f.write_str("await"),
        }
    }
}
