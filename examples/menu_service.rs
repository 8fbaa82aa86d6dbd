//! A menu service that subscribes to four events of a controller, and unsubscribes from all of them
//! when it is disposed.
//!
//! The four callbacks share the service's state. One of them raises its own event again, and one
//! unsubscribes itself.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/menu_service.rs"));
}

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use delegates::*;
use il2cpp_delegates::{Local, Result, SafePtr, Subscription};
use il2cpp_delegates_host as host;

// The mod. The game raises menu events only on the main thread, so the closures are made with
// `new_local`, which lets them use `Rc` and `Cell`.

#[derive(Default)]
struct MenuService {
    controller: SafePtr<MenuController>,
    level: RefCell<SafePtr<BeatmapLevel>>,
    difficulties: RefCell<Vec<Difficulty>>,
    color: Cell<Color>,
    greetings: Cell<u32>,
    greeting: Cell<Option<Subscription>>,
    subscriptions: RefCell<Vec<Subscription>>,
}

impl MenuService {
    fn start(controller: &SafePtr<MenuController>) -> Result<Rc<Self>> {
        let service = Rc::new(Self {
            controller: controller.clone(),
            ..Self::default()
        });
        let this = service.clone();
        let selected = LevelSelected::new_local(move |level| this.on_level(level))?;
        let this = service.clone();
        let changed = DifficultyChanged::new_local(move |to| this.on_difficulty(to))?;
        let this = service.clone();
        let picked = ColorPicked::new_local(move |color| this.color.set(color))?;
        let this = service.clone();
        let activated = Activated::new_local(move |first, _, _| this.on_activated(first))?;

        service.subscriptions.replace(vec![
            selected.subscribe(controller, "levelSelected")?,
            changed.subscribe(controller, "difficultyChanged")?,
            picked.subscribe(controller, "colorPicked")?,
        ]);
        let greeting = activated.subscribe(controller, "didActivate")?;
        service.greeting.set(Some(greeting));
        Ok(service)
    }

    fn on_level(&self, level: Option<Local<BeatmapLevel>>) {
        self.level.borrow_mut().emplace(level);
    }

    /// Changes Expert to Hard if no level has been chosen yet. Changing the difficulty raises the same
    /// event again, so this method is re-entered.
    fn on_difficulty(&self, difficulty: Difficulty) -> Result<()> {
        self.difficulties.borrow_mut().push(difficulty);
        if difficulty == Difficulty::Expert && self.level.borrow().get().is_none() {
            set_difficulty(&self.controller, Difficulty::Hard)?;
        }
        Ok(())
    }

    /// Greets the player on the first activation, and unsubscribes by dropping its own `Subscription`.
    fn on_activated(&self, first: bool) {
        if first {
            self.greeting.take();
            self.greetings.set(self.greetings.get() + 1);
        }
    }

    /// Unsubscribes from every event. The controller holds the closures, they hold the service, and the
    /// service roots the controller. Nothing in that cycle can be freed until this method breaks it.
    fn dispose(&self) {
        self.greeting.take();
        self.subscriptions.take();
    }
}

// The game.

const EVENTS: [&str; 4] = [
    "levelSelected",
    "difficultyChanged",
    "colorPicked",
    "didActivate",
];

fn set_difficulty(controller: &SafePtr<MenuController>, to: Difficulty) -> Result<()> {
    host::event::<DifficultyChanged>(controller, "difficultyChanged").invoke(to)
}

fn visit_menu(destroy_first: bool) -> Result<Rc<MenuService>> {
    let controller = host::new_object();
    let subscribers = || EVENTS.map(|event| host::subscribers(&controller, event));
    let service = MenuService::start(&controller)?;
    assert_eq!(subscribers(), [1, 1, 1, 1]);

    for _ in 0..2 {
        host::event::<Activated>(&controller, "didActivate").invoke(true, true, false)?;
    }
    assert_eq!((service.greetings.get(), subscribers()), (1, [1, 1, 1, 0]));

    let level = host::new_object();
    set_difficulty(&controller, Difficulty::Expert)?;
    host::event::<LevelSelected>(&controller, "levelSelected").invoke(level.get())?;
    set_difficulty(&controller, Difficulty::Expert)?;
    assert_eq!(*service.level.borrow(), level);
    assert_eq!(
        *service.difficulties.borrow(),
        [Difficulty::Expert, Difficulty::Hard, Difficulty::Expert]
    );

    let red = Color {
        r: 1.0,
        ..Color::default()
    };
    host::event::<ColorPicked>(&controller, "colorPicked").invoke(red)?;
    assert_eq!(service.color.get(), red);

    if destroy_first {
        host::destroy(&controller);
    }
    service.dispose();
    assert_eq!(subscribers(), [0, 0, 0, 0]);
    Ok(service)
}

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/menu_service.toml"));
    host::class::<MenuController>()
        .unity_object()
        .event::<LevelSelected>("levelSelected")
        .event::<DifficultyChanged>("difficultyChanged")
        .event::<ColorPicked>("colorPicked")
        .event::<Activated>("didActivate");

    let services = (0..200)
        .map(|visit| Ok(Rc::downgrade(&visit_menu(visit % 2 == 0)?)))
        .collect::<Result<Vec<_>>>()?;
    host::collect();
    il2cpp_delegates::reclaim();

    // The collector is conservative, so a few dead delegates may survive and keep their services.
    let alive = services.iter().filter(|it| it.strong_count() > 0).count();
    println!("of {} disposed services, alive: {alive}", services.len());
    assert!(alive <= 5);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
