use il2cpp_delegates::SafePtr;

fn read(mut root: SafePtr) {
    let object = root.get();
    root.clear();
    println!("{object:?}");
}

fn main() {}
