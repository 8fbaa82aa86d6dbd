use il2cpp_delegates::{Result, SafePtr};
use il2cpp_delegates_fixtures::members::AppDomain;

fn subscribe(domain: SafePtr<AppDomain>) -> Result<()> {
    let event = domain.process_exit();
    drop(domain);
    event.subscribe(|_, _| {}).map(drop)
}

fn main() {}
