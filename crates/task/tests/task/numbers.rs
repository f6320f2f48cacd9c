//! Overflow is an error, and only where the space would really meet it.

use polya_base::Budget;
use polya_model::{Interpreter, Outcome, Value};
use polya_task::{Machine, StateSpace, Successors};

use crate::{ground, model};

/// Runs one operator on `x` and `n`; `None` if the machine meets an error.
fn result(x: &str, n: &str, statements: &str) -> Option<Value> {
    let model = model(&format!(
        "state x: {x}\nstate n: {n}\noperator run() {{ {statements} }}\ngoal x == 0"
    ));
    let (budget, mut task) = (Budget::default(), ground(&model));
    let query = task.problem(&budget).unwrap();
    let compiled = task.compile(&query, &budget).unwrap();
    let (mut machine, mut out) = (Machine::<i64>::new(&compiled).unwrap(), Successors::default());
    let start = machine.starts().to_vec();
    let next =
        machine.expand(&start, &mut out).ok().map(|()| compiled.unpack(&out.states).unwrap());
    let next = next.map(|cells| task.decode(&cells));
    let expected =
        match Interpreter::new(&model, &budget).apply(&model.initial, &task.actions[0].step) {
            Ok(Outcome::Applied { state, .. }) => Some(state),
            _ => None,
        };
    assert_eq!(next, expected, "{statements}");
    next.map(|state| state[0].clone())
}

#[test]
fn overflow_is_an_error() {
    for statements in
        ["x *= x", "x += x", "x = -x - x", "x = x ** 2", "x = 3 ** n", "x = 1 / x / x"]
    {
        assert_eq!(result("number = 5000000000000000000", "0..64 = 50", statements), None);
    }
}

#[test]
fn a_power_overflows_only_at_the_exponent_that_it_has() {
    assert_eq!(result("int = 1", "0..64 = 2", "x = 3 ** n"), Some(Value::number(9)));
    assert_eq!(result("int = 10", "0..30 = 2", "x = x ** n"), Some(Value::number(100)));
    assert_eq!(result("number = 1", "-40..40 = -1", "x = 0.1 ** n"), Some(Value::number(10)));
}

#[test]
fn an_exponent_needs_no_range() {
    assert_eq!(result("int = 1", "int = 5", "x = 2 ** n"), Some(Value::number(32)));
    assert_eq!(result("int = 1", "int = 101", "x = (-1) ** n"), Some(Value::number(-1)));
}

#[test]
fn a_branch_that_is_not_taken_cannot_overflow() {
    for statements in ["x = x * x if x < 100 else 7", "if x < 100 { x *= x } else { x = 7 }"] {
        assert_eq!(result("int = 5000000000", "bool = True", statements), Some(Value::number(7)));
    }
}
