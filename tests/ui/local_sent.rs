use il2cpp_delegates::Local;

fn send_to_a_worker(_: impl Send) {}

fn send(object: Local<'_>) {
    send_to_a_worker(object);
}

fn main() {}
