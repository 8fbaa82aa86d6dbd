//! The functions that `[handlers]` names. They note what they were called with.

use std::cell::RefCell;

use il2cpp_delegates::{Local, Object, Ref, Result, Str};

use crate::engine::Vector3;
use crate::game::ScorePanel;

thread_local!(static NOTES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Adds a line to this thread's notes.
pub fn note(line: impl ToString) {
    NOTES.with_borrow_mut(|notes| notes.push(line.to_string()));
}

/// Returns this thread's notes, and empties them.
pub fn notes() -> Vec<String> {
    NOTES.take()
}

pub fn first() {
    note("first");
}

pub fn second() {
    note("second");
}

pub fn log_score(score: i32, multiplier: f32) {
    note(format!("{score} x{multiplier}"));
}

pub fn describe(object: Option<Local<Object>>) -> Result<Option<String>> {
    let text = object.map(Local::cast::<Str>).transpose()?;
    Ok(text.map(|text| format!("<{text}>")))
}

pub fn greet(greeting: Local<'_, Str>, name: Option<Local<'_>>) -> Result<()> {
    note(format!("{greeting} {}", name.unwrap().cast::<Str>()?));
    Ok(())
}

pub fn step(position: Ref<'_, Vector3>) {
    let mut moved = position.get();
    moved.x += 1.0;
    position.set(moved);
    note(moved.x);
}

pub fn count(counter: Ref<i32>) {
    counter.set(counter.get() + 1);
    note(counter.get());
}

pub fn show_score(panel: Local<ScorePanel>, score: i32, _: f32) {
    note(format!("{panel:p} {score}"));
}
