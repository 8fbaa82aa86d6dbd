use il2cpp_delegates::Local;

fn send(object: Local<'_>) {
    std::thread::scope(|scope| drop(scope.spawn(move || println!("{object:?}"))));
}

fn main() {}
