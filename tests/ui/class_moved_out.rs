use il2cpp_delegates::SafePtr;
use il2cpp_delegates_fixtures::members::Exception;

fn keep(exception: SafePtr<Exception>) -> Exception {
    *exception
}

fn main() {}
