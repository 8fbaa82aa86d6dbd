//! Tests which generated classes can be awaited.

mod support;

use support::code;

/// Returns each use of the macros that make a class awaitable, up to its description.
fn awaitables(text: &str) -> Vec<String> {
    let code: String = code(text).split_whitespace().collect();
    let uses = code
        .split("rt::")
        .filter(|it| it.starts_with("task!") || it.starts_with("async_operation!"));
    let head = |it: &str| {
        it.split([')', '"'])
            .next()
            .unwrap()
            .trim_end_matches(",c")
            .to_owned()
    };
    uses.map(head).collect()
}

#[test]
fn tasks_and_operations_are_awaitable() {
    let text = "delegates.All = 'Action<Task, Task<int>, AsyncOperation, Camera>'";
    let expected = [
        "async_operation!(AsyncOperation",
        "task!(Task",
        "task!(Task_int,i32",
    ];
    let mut found = awaitables(text);
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_members_task_brings_its_result() {
    let text = "types.Level.members = ['Task<Cover> Load()']\n";
    assert_eq!(awaitables(text), ["task!(Task_Cover,Cover"]);
}

#[test]
fn a_subclass_is_awaitable_as_its_base_is() {
    let text = "[types]\nDownload.base = 'Request'\nRequest.base = 'AsyncOperation'\nPromise.base = 'Task<bool>'";
    let found = awaitables(text);
    for expected in [
        "async_operation!(Download",
        "async_operation!(Request",
        "task!(Promise,bool",
    ] {
        assert!(found.iter().any(|it| it == expected), "{found:?}");
    }
}

/// Generating the result's type could change the flat name of another type.
#[test]
fn a_task_whose_result_is_not_generated_is_not_awaitable() {
    let text = "delegates.Loaded = 'Action<Task<Game.Cover>>'\n";
    assert_eq!(awaitables(text), [""; 0]);
    let listed = format!("{text}types.'Game.Cover'.class = true");
    assert_eq!(awaitables(&listed), ["task!(Task_Cover,Cover"]);
}
