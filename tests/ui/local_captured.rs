use il2cpp_delegates::common::{Action, ActionObject};

fn main() {
    let _ = ActionObject::new(|object| Action::new_local(move || println!("{object:?}")).map(drop));
}
