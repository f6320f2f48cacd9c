//! A host whose world is another program, at the far end of standard input and output.
//! `.ci/soar_io.py` uses it to put one world behind both this kernel and Soar's.
//!
//! Each argument is a Soar command. The host prints one line for each event, with tabs between the
//! fields. After `input` it reads lines until `done`:
//!
//! - `add KEY OWNER ATTR TYPE VALUE`, where `TYPE` is `int`, `float`, `text`, `new` or `shared`. An
//!   owner, and a shared value, is `input` or the key that added it.
//! - `remove KEY`.
//! - `complete NAME`, for a command of the last output.

use std::collections::{HashMap, HashSet};
use std::io::stdin;

use polya_base::Budget;
use polya_soar::{Agent, Decision, Host, Identifier, Input, Link, Symbol};

#[derive(Default)]
struct Pipe {
    elements: HashMap<String, Input>,
    objects: HashMap<String, Identifier>,
}

fn receive() -> String {
    stdin().lines().next().expect("the world has gone").expect("the world cannot be read")
}

fn show(symbol: &Symbol) -> String {
    match symbol {
        Symbol::Id(id) => format!("id\t{id}"),
        Symbol::Int(int) => format!("int\t{int}"),
        Symbol::Float(float) => format!("float\t{float}"),
        Symbol::Text(text) => format!("text\t{text}"),
    }
}

impl Host for Pipe {
    fn follows_decisions(&self) -> bool {
        true
    }

    fn decided(&mut self, decision: Decision<'_>) {
        match decision {
            Decision::Operator(name) => println!("decided\t{}", name.unwrap_or("?")),
            Decision::Impasse(impasse) => println!("decided\t==>{impasse}"),
        }
    }

    fn input(&mut self, link: &mut Link<'_>) {
        println!("input");
        self.objects.insert("input".into(), link.input_link());
        loop {
            match receive().split('\t').collect::<Vec<_>>()[..] {
                ["add", key, owner, attr, "new", _] => {
                    let (element, object) = link.add_object(self.objects[owner], attr).unwrap();
                    self.elements.insert(key.into(), element);
                    self.objects.insert(key.into(), object);
                }
                ["add", key, owner, attr, kind, value] => {
                    let value = match kind {
                        "int" => Symbol::Int(value.parse().unwrap()),
                        "float" => Symbol::Float(value.parse().unwrap()),
                        "shared" => Symbol::Id(self.objects[value]),
                        _ => value.into(),
                    };
                    self.elements
                        .insert(key.into(), link.add(self.objects[owner], attr, value).unwrap());
                }
                ["remove", key] => link.remove(self.elements[key]).unwrap(),
                ["complete", name] => {
                    link.add(self.objects[name], "status", "complete").unwrap();
                }
                _ => return,
            }
        }
    }

    fn output(&mut self, link: &mut Link<'_>) {
        let (mut open, mut seen) = (vec![link.output_link()], HashSet::new());
        while let Some(id) = open.pop() {
            self.objects.insert(id.to_string(), id);
            for element in link.augmentations(id) {
                println!("element\t{id}\t{}\t{}", show(&element.attr), show(&element.value));
                if let Symbol::Id(value) = element.value {
                    open.extend(seen.insert(value).then_some(value));
                }
            }
        }
        println!("output\t{}", link.output_link());
    }

    fn call(&mut self, function: &str, arguments: &str) -> Option<String> {
        println!("call\t{function}\t{arguments}");
        Some(receive())
    }
}

fn main() -> Result<(), polya_soar::Error> {
    let (mut agent, mut pipe) = (Agent::new(Budget::default()), Pipe::default());
    for command in std::env::args().skip(1) {
        let reply = agent.execute(&command, &mut pipe)?;
        println!("reply\t{}", reply.replace('\n', " "));
    }
    Ok(())
}
