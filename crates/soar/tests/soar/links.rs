//! The input and output links.

use polya_soar::{Gone, Host, Input, Length, Link, Stop, Symbol};

use crate::load;

/// A counter that the agent raises by command.
#[derive(Default)]
struct World {
    position: i64,
    sensed: Option<(i64, Input)>,
}

impl Host for World {
    fn input(&mut self, link: &mut Link<'_>) {
        if self.sensed.is_none_or(|(position, _)| position != self.position) {
            self.sensed.into_iter().for_each(|(_, old)| link.remove(old).unwrap());
            let (element, place) = link.add_object(link.input_link(), "place").unwrap();
            link.add(place, "x", self.position).unwrap();
            self.sensed = Some((self.position, element));
        }
    }

    fn output(&mut self, link: &mut Link<'_>) {
        for command in link.augmentations(link.output_link()) {
            if let Symbol::Id(command) = command.value
                && let (Some(Symbol::Int(by)), None) =
                    (link.get(command, "by"), link.get(command, "status"))
            {
                self.position += by;
                link.add(command, "status", "complete").unwrap();
            }
        }
    }

    fn call(&mut self, function: &str, arguments: &str) -> Option<String> {
        (function == "shout").then(|| arguments.to_uppercase())
    }
}

#[test]
fn an_agent_acts_in_a_world_on_another_thread() {
    let mut agent = load(
        "sp {propose (state <s> ^io.input-link.place.x < 3000) --> (<s> ^operator.name step)}
         sp {apply (state <s> ^operator.name step ^io.output-link <out>) --> (<out> ^move.by 2)}
         sp {tidy (state <s> ^operator ^io.output-link <out>) (<out> ^move <m>) (<m> ^status complete) --> (<out> ^move <m> -)}
         sp {done (state <s> ^io.input-link.place.x 3000) --> (<s> ^said (shout there)) (halt)}",
    );
    let thread = std::thread::spawn(move || {
        let mut world = World::default();
        assert_eq!(agent.run(Length::Decisions(5000), &mut world), Stop::Halted);
        (agent, world)
    });
    let (mut agent, world) = thread.join().unwrap();
    let stats = agent.stats();
    assert_eq!(
        (world.position, stats.decisions, stats.wme_additions - stats.wme_removals),
        (3000, 1500, 19)
    );
    let (link, old) = (agent.link(), world.sensed.unwrap().1);
    assert_eq!(link.get(link.top_state(), "said"), Some("THERE".into()));
    let old_link = link.input_link();
    agent.execute("soar init", &mut ()).unwrap();
    assert_eq!(
        (agent.link().remove(old), agent.link().add(old_link, "a", 1)),
        (Err(Gone), Err(Gone))
    );
}

/// A world that panics in one callback, once.
struct Fragile(World, &'static str);

impl Fragile {
    fn reach(&mut self, callback: &str) {
        if self.1 == callback {
            self.1 = "";
            panic!("broken {callback}");
        }
    }
}

impl Host for Fragile {
    fn input(&mut self, link: &mut Link<'_>) {
        self.reach("input");
        self.0.input(link);
    }

    fn output(&mut self, link: &mut Link<'_>) {
        self.reach("output");
        self.0.output(link);
    }

    fn write(&mut self, _: &str) {
        self.reach("write");
    }

    fn call(&mut self, function: &str, arguments: &str) -> Option<String> {
        self.reach("call");
        self.0.call(function, arguments)
    }
}

fn walker(distance: i64) -> polya_soar::Agent {
    load(&format!(
        "sp {{greet (state <s> ^superstate nil) --> (write hello) (<s> ^said (shout hello))}}
         sp {{propose (state <s> ^io.input-link.place.x < {distance}) --> (<s> ^operator.name step)}}
         sp {{apply (state <s> ^operator.name step ^io.output-link <out>) --> (<out> ^move.by 1)}}
         sp {{done (state <s> ^io.input-link.place.x {distance}) --> (halt)}}"
    ))
}

#[test]
fn a_panic_in_the_host_is_an_error_and_the_agent_goes_on() {
    for callback in ["input", "output", "write", "call"] {
        let (mut agent, mut host) = (walker(5), Fragile(World::default(), callback));
        assert_eq!(agent.run(Length::Forever, &mut host), Stop::HostPanicked);
        assert!(agent.host_failure().unwrap().ends_with(&format!("panicked: broken {callback}")));
        assert_eq!((agent.run(Length::Forever, &mut host), host.0.position), (Stop::Halted, 5));
        let link = agent.link();
        assert_eq!(link.get(link.top_state(), "said").is_none(), callback == "call");

        let error = walker(5).execute("run", &mut Fragile(World::default(), callback)).unwrap_err();
        assert!(error.to_string().contains(&format!("broken {callback}")), "{error}");
    }
}

#[test]
fn agents_run_side_by_side() {
    let walk = |distance| {
        let mut agent = walker(distance);
        std::thread::spawn(move || {
            let mut world = World::default();
            (agent.run(Length::Forever, &mut world), world.position)
        })
    };
    let threads = [30, 40, 50].map(walk);
    assert_eq!(
        threads.map(|thread| thread.join().unwrap()),
        [30, 40, 50].map(|end| (Stop::Halted, end))
    );
}
