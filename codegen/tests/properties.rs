//! Property tests of the type parser and the dump reader, with fixed seeds.

mod support;

use std::fs;

use fastrand::Rng;
use il2cpp_delegates_build::Builder;
use support::{builder, code, fixture, signature};

/// One type in each tool's spelling.
struct Spellings {
    csharp: String,
    runtime: String,
    reflection: String,
    qualified: String,
}

fn random_type(rng: &mut Rng, depth: usize) -> Spellings {
    const LEAVES: [(&str, &str); 6] = [
        ("int", "System.Int32"),
        ("string", "System.String"),
        ("double", "System.Double"),
        ("Vector3", "UnityEngine.Vector3"),
        ("global::Größe", "Größe"),
        ("Game.<>c", "Game.<>c"),
    ];
    let mut ty = if depth == 0 || rng.bool() {
        let (csharp, full) = rng.choice(LEAVES).unwrap();
        Spellings {
            csharp: csharp.into(),
            runtime: full.into(),
            reflection: full.into(),
            qualified: full.into(),
        }
    } else {
        random_nested_class(rng, depth)
    };
    for _ in 0..rng.usize(..3) {
        let suffix = rng.choice(["[]", "[,]", "[,,]"]).unwrap();
        for text in [
            &mut ty.csharp,
            &mut ty.runtime,
            &mut ty.reflection,
            &mut ty.qualified,
        ] {
            *text += suffix;
        }
    }
    ty
}

/// Returns a class that has up to two outer classes. Each of the classes may be generic.
fn random_nested_class(rng: &mut Rng, depth: usize) -> Spellings {
    let mut csharp = vec![];
    let mut runtime = vec![];
    let mut reflection = vec![];
    let mut all = vec![];
    for name in ["Game.Ui.Outer", "Middle", "Inner"]
        .into_iter()
        .take(rng.usize(1..=3))
    {
        let own: Vec<_> = (0..rng.usize(..3))
            .map(|_| random_type(rng, depth - 1))
            .collect();
        csharp.push(name.to_owned() + &list(&own, "<, >", |ty| ty.csharp.clone()));
        runtime.push(name);
        reflection.push(if own.is_empty() {
            name.to_owned()
        } else {
            format!("{name}`{}", own.len())
        });
        all.extend(own);
    }
    Spellings {
        csharp: csharp.join("."),
        runtime: runtime.join(".") + &list(&all, "<,>", |ty| ty.runtime.clone()),
        reflection: reflection.join("+") + &list(&all, "[,]", |ty| ty.reflection.clone()),
        qualified: reflection.join("+")
            + &list(&all, "[,]", |ty| {
                format!("[{}, Main, Version=1.0.0.0]", ty.qualified)
            }),
    }
}

/// Spells a list of type arguments. `marks` holds the opening bracket, the separator and the
/// closing bracket.
fn list(types: &[Spellings], marks: &str, spell: fn(&Spellings) -> String) -> String {
    let (open, rest) = marks.split_at(1);
    let (separator, close) = rest.split_at(rest.len() - 1);
    let items: Vec<_> = types.iter().map(spell).collect();
    if items.is_empty() {
        String::new()
    } else {
        format!("{open}{}{close}", items.join(separator))
    }
}

#[test]
fn all_spellings_of_a_random_type_give_its_runtime_name() {
    for seed in 0..50 {
        let ty = random_type(&mut Rng::with_seed(seed), 2);
        let generate = |ty: &str| code(&signature(&format!("void ({ty} x)")));
        let expected = generate(&ty.runtime);
        let described = format!("invoke|System.Void|{}", ty.runtime);
        assert!(
            expected.contains(&format!("{described}\""))
                || expected.contains(&format!("{described};")),
            "{expected}"
        );
        for other in [ty.csharp, ty.reflection, ty.qualified] {
            assert_eq!(generate(&other), expected, "seed {seed}: {other}");
        }
    }
}

/// Deletes or inserts a few characters.
fn damage(rng: &mut Rng, text: &str) -> String {
    let mut chars: Vec<_> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..chars.len());
        match rng.choice(
            "<>[](),.+`*&?@=\"; \n0é\u{200B}"
                .chars()
                .collect::<Vec<_>>(),
        ) {
            Some(c) if rng.bool() => chars.insert(at, c),
            _ => drop(chars.remove(at)),
        }
    }
    chars.into_iter().collect()
}

/// Returns whether `builder` generates code. If it does not, asserts that the errors name a place
/// in the file.
fn is_accepted(builder: &Builder) -> bool {
    let check = |errors: &il2cpp_delegates_build::Diagnostics| {
        assert!(errors.to_string().contains("delegates.toml:"), "{errors}")
    };
    builder.generate().inspect_err(check).is_ok()
}

#[test]
fn a_damaged_type_gives_code_or_a_placed_error() {
    let accepted = (0..300).filter(|&seed| {
        let rng = &mut Rng::with_seed(seed);
        let ty = random_type(rng, 2);
        let text = format!("void ({} a, in {} b)", ty.csharp, ty.qualified);
        is_accepted(&builder(&signature(&damage(rng, &text))))
    });
    assert!(
        (20..280).contains(&accepted.count()),
        "both outcomes are tried"
    );
}

#[test]
fn a_damaged_dump_gives_code_or_a_placed_error() {
    let folder = tempfile::tempdir().unwrap();
    let dump = fs::read_to_string(fixture("dump.cs")).unwrap();
    let builder = Builder::from_text(
        folder.path().join("delegates.toml"),
        fs::read_to_string(fixture("dumped.toml")).unwrap(),
    );
    let accepted = (0..100).filter(|&seed| {
        fs::write(
            folder.path().join("dump.cs"),
            damage(&mut Rng::with_seed(seed), &dump),
        )
        .unwrap();
        is_accepted(&builder)
    });
    assert!(
        (5..95).contains(&accepted.count()),
        "both outcomes are tried"
    );
}
