//! Measures the generator's time and memory, both as an unoptimised build script, which is Cargo's
//! default, and in a release build. Each figure is the best of five runs, each in a new process.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, io};

use wait4::Wait4;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const MB: usize = 1_000_000;

fn main() -> io::Result<()> {
    if env::args().any(|argument| argument == "--as-build-script") {
        il2cpp_delegates_build::generate("delegates.toml");
        return Ok(());
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generator-bench");
    let unoptimised = build_script(&folder)?;
    let optimised = env::current_exe()?;
    println!("{:<58}{:>8}{:>8}{:>9}", "", "CPU", "wall", "memory");
    let row = |name: &str, program: &Path, declarations: String| {
        fs::write(folder.join("delegates.toml"), declarations)?;
        let [cpu, wall, memory] = best_of_five(program, &folder)?;
        println!("{name:<58}{cpu:>6.2} s{wall:>6.2} s{memory:>6.0} MB");
        io::Result::Ok(())
    };

    row(
        "build script, 1,000 delegates",
        &unoptimised,
        delegates(1_000),
    )?;
    row(
        "build script, 10,000 delegates",
        &unoptimised,
        delegates(10_000),
    )?;
    row(
        "build script, 1,000 delegates and 1,000 handlers",
        &unoptimised,
        delegates(1_000) + &handlers(1_000),
    )?;
    row(
        "build script, 1,000 structs that hold references",
        &unoptimised,
        structs(1_000),
    )?;
    write_dump(&folder.join("dump.cs"), 22 * MB)?;
    row(
        "build script, 1,000 delegates from a 22 MB dump",
        &unoptimised,
        dumped(1_000),
    )?;
    write_dump(&folder.join("dump.cs"), 80 * MB)?;
    row(
        "release build, 1,000 delegates from an 80 MB dump",
        &optimised,
        dumped(1_000),
    )?;
    fs::remove_file(folder.join("dump.cs"))
}

/// Builds a mod's usual `build.rs` with Cargo, and returns the path of the executable.
fn build_script(folder: &Path) -> io::Result<PathBuf> {
    let manifest = format!(
        "[package]\nname = 'subject'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
         [build-dependencies]\nil2cpp-delegates-build.path = '{HERE}'\n[workspace]\n"
    );
    let script = r#"fn main() {
        il2cpp_delegates_build::generate("delegates.toml");
        std::fs::write("program", std::env::args().next().unwrap()).unwrap();
    }"#;
    fs::create_dir_all(folder)?;
    for (name, text) in [
        ("Cargo.toml", &*manifest),
        ("build.rs", script),
        ("lib.rs", ""),
        ("delegates.toml", ""),
    ] {
        fs::write(folder.join(name), text)?;
    }
    fs::copy(
        Path::new(HERE).join("../Cargo.lock"),
        folder.join("Cargo.lock"),
    )?;
    let arguments = ["check", "--quiet", "--offline", "--target-dir", "target"];
    assert!(
        Command::new(env!("CARGO"))
            .args(arguments)
            .current_dir(folder)
            .status()?
            .success()
    );
    Ok(fs::read_to_string(folder.join("program"))?.into())
}

/// Returns the CPU time of all threads and the wall time in seconds, and the peak memory in
/// megabytes.
fn best_of_five(program: &Path, folder: &Path) -> io::Result<[f64; 3]> {
    let mut best = [f64::INFINITY; 3];
    for _ in 0..5 {
        let start = Instant::now();
        let mut command = Command::new(program);
        command
            .arg("--as-build-script")
            .current_dir(folder)
            .env("OUT_DIR", folder)
            .stdout(Stdio::null());
        let outcome = command.spawn()?.wait4()?;
        assert!(outcome.status.success());
        let cpu = outcome.rusage.utime + outcome.rusage.stime;
        let run = [
            cpu.as_secs_f64(),
            start.elapsed().as_secs_f64(),
            outcome.rusage.maxrss as f64 / MB as f64,
        ];
        best = std::array::from_fn(|index| best[index].min(run[index]));
    }
    Ok(best)
}

fn section(name: &str, count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("[{name}]\n"), |text, n| text + &entry(n) + "\n")
}

/// Declares delegates of three parameters each. Every tenth delegate names a new class.
fn delegates(count: usize) -> String {
    section("delegates", count, |n| {
        let signature = format!(
            "void (Game.Manager{} sender, int count, UnityEngine.Vector3 at)",
            n / 10
        );
        format!("D{n} = {{ type = 'Game.Manager{n}.Callback', signature = '{signature}' }}")
    })
}

fn handlers(count: usize) -> String {
    section("handlers", count, |n| {
        format!("on_{n} = {{ delegate = 'D{n}', function = 'crate::on_{n}' }}")
    })
}

fn structs(count: usize) -> String {
    section("types", count, |n| {
        format!("S{n} = {{ struct = ['string name', 'bool isOn', 'float speed'] }}")
    })
}

/// Declares the same delegates as [`delegates`], but takes their signatures from the dump.
fn dumped(count: usize) -> String {
    "dump = 'dump.cs'\n".to_owned()
        + &section("delegates", count, |n| {
            format!("D{n} = 'Manager{n}.Callback'")
        })
}

/// Writes a dump of about `size` bytes. Like a real dump, it has a type for every 1,100 bytes and a
/// line for every 40.
fn write_dump(path: &Path, size: usize) -> io::Result<()> {
    let address = "\n\t// RVA: 0x1A2B3C4 Offset: 0x1A2B3C4 VA: 0x1A2B3C4\n";
    let fields: String = (0..10)
        .map(|n| format!("\tprivate float _field{n}; // 0x{:X}\n", 16 + 4 * n))
        .collect();
    let methods: String = (0..14)
        .map(|n| format!("{address}\tpublic void Method{n}(int count, string name) {{ }}\n"))
        .collect();
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(b"// Image 0: Main.dll - 0\n")?;
    let mut written = 0;
    for n in 0.. {
        let types = format!(
            "\n// Namespace: Game\npublic class Manager{n} : MonoBehaviour // TypeDefIndex: {}\n\
             {{\n\t// Fields\n{fields}\n\t// Methods\n{methods}}}\n\
             \n// Namespace: \npublic sealed class Manager{n}.Callback : MulticastDelegate // TypeDefIndex: {}\n\
             {{\n\t// Methods\n{address}\tpublic void .ctor(object object, IntPtr method) {{ }}\n\
             {address}\tpublic virtual void Invoke(Manager{} sender, int count, Vector3 at) {{ }}\n}}\n",
            2 * n,
            2 * n + 1,
            n / 10,
        );
        file.write_all(types.as_bytes())?;
        written += types.len();
        if written >= size {
            break;
        }
    }
    file.flush()
}
