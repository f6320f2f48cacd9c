//! Known puzzles, under limits on counted work.

use std::cell::RefCell;

use polya_base::{Budget, Limit, Number};
use polya_model::{Model, Run, Style};
use polya_search::{Answer, Method, Options, solve, solve_with};

use crate::read;

/// The blocks world of STRIPS, and the anomaly that Sussman found in it.
const SUSSMAN: &str = "problem random {
  type Block = [A, B, C]
  state on[Block, Block]: bool = False
  state on_table[Block]: bool = False
  state clear[Block]: bool = False
  state holding[Block]: bool = False
  state arm_empty: bool = True
  operator stack(x: Block, y: Block) {
    require x != y and clear[y] and holding[x]
    clear[y] = False; holding[x] = False; arm_empty = True; on[x, y] = True; clear[x] = True
  }
  operator unstack(x: Block, y: Block) {
    require on[x, y] and clear[x] and arm_empty
    on[x, y] = False; arm_empty = False; clear[x] = False; holding[x] = True; clear[y] = True
  }
  operator pick_up(x: Block) {
    require clear[x] and on_table[x] and arm_empty
    on_table[x] = False; arm_empty = False; clear[x] = False; holding[x] = True
  }
  operator put_down(x: Block) {
    require holding[x]
    holding[x] = False; clear[x] = True; on_table[x] = True; arm_empty = True
  }
  on = {(C, A): True}
  on_table = {A: True, B: True}
  clear = {B: True, C: True}
  goal on[A, B] and on[B, C]
}";

fn tiles(side: usize, board: &str, target: &str) -> Model {
    let slide = |name: &str, test: &str, gap: &str| {
        format!(
            "operator {name}(r: Side, c: Side) {{
               require {test} and board[{gap}] == 0; board[{gap}] = board[r, c]; board[r, c] = 0
             }}\n"
        )
    };
    let slides = slide("up", "r > 1", "r - 1, c")
        + &slide("down", &format!("r < {side}"), "r + 1, c")
        + &slide("left", "c > 1", "r, c - 1")
        + &slide("right", &format!("c < {side}"), "r, c + 1");
    let last = side * side - 1;
    let text = format!(
        "problem random {{
           type Side = 1..{side}
           given target[Side, Side]: 0..{last}
           state board[Side, Side]: 0..{last}
           {slides}
           board = {board}
           target = {target}
           goal all(board[r, c] == target[r, c] for r in Side for c in Side)
         }}"
    );
    read(&text).unwrap()
}

fn hardest_eight_puzzle() -> Model {
    tiles(3, "[[8, 6, 7], [2, 5, 4], [3, 0, 1]]", "[[1, 2, 3], [4, 5, 6], [7, 8, 0]]")
}

fn fifteen_puzzle() -> Model {
    let target = "[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]]";
    tiles(4, "[[14, 13, 15, 7], [11, 12, 9, 5], [6, 0, 2, 1], [4, 8, 10, 3]]", target)
}

/// The cost of a plan, whether it is proved cheapest, and the limit that stopped the proof.
#[track_caller]
fn plan(answer: &Answer) -> (i64, bool, Option<Limit>) {
    let Answer::Plan { run, optimal, limit } = answer else { panic!("{answer:?}") };
    (run.cost.numerator(), *optimal, *limit)
}

fn steps(model: &Model, answer: &Answer) -> Vec<String> {
    let Answer::Plan { run, .. } = answer else { panic!("{answer:?}") };
    run.transitions.iter().map(|at| model.show_step(&at.step, Style::Code)).collect()
}

fn work(units: u64) -> Budget {
    Budget::default().with_work(units)
}

#[test]
fn a_goal_stack_undoes_its_own_work_on_the_sussman_anomaly() {
    let (model, lines) = (read(SUSSMAN).unwrap(), RefCell::new(Vec::new()));
    assert_eq!(plan(&solve(&model, Method::Cheapest, &work(10_000)).answer), (6, true, None));
    for (method, verb) in [(Method::GoalStack, "Achieve"), (Method::MeansEnds, "Reduce")] {
        let note = |line: &str| lines.borrow_mut().push(line.to_owned());
        let options = Options { trace: Some(&note), ..Options::default() };
        let answer = solve_with(&model, method, &work(10_000), options).answer;
        let (steps, lines) = (steps(&model, &answer), lines.take());
        println!("{}", lines.join("\n"));
        assert_eq!(plan(&answer), (10, false, None));
        assert_eq!(steps[3..5], ["stack(A, B)", "unstack(A, B)"]);
        let achieving = format!("{verb}: on[A, B]");
        assert_eq!(lines.iter().filter(|line| **line == achieving).count(), 2);
    }
}

#[test]
fn incomplete_methods_never_say_that_there_is_no_plan() {
    let model =
        read(&SUSSMAN.replace("goal on[A, B] and on[B, C]", "goal on[A, B] and on[B, A]")).unwrap();
    for (_, method) in Method::NAMED {
        match solve(&model, method, &Budget::default()).answer {
            Answer::Exhausted { .. } if method.is_complete() => {}
            Answer::GaveUp if !method.is_complete() => {}
            answer => panic!("{method:?} answered {answer:?}"),
        }
    }
}

#[test]
fn the_hardest_eight_puzzle_is_proved_with_few_states_and_always_alike() {
    let model = hardest_eight_puzzle();
    let [first, second] = [0, 1].map(|_| solve(&model, Method::Cheapest, &work(500_000)));
    assert_eq!(plan(&first.answer), (31, true, None));
    assert!(first.expanded < 60_000, "a blind search expands 181,440");
    assert_eq!(
        (first.expanded, steps(&model, &first.answer)),
        (second.expanded, steps(&model, &second.answer))
    );
    let options = Options { threads: 3, ..Options::default() };
    assert_eq!(
        plan(&solve_with(&model, Method::Cheapest, &Budget::default(), options).answer),
        (31, true, None)
    );
}

#[test]
fn a_tower_of_thirty_blocks_is_rebuilt_with_little_work() {
    let mut blocks: Vec<String> = (0..30).map(|at| format!("B{at}")).collect();
    let (names, mut random) = (blocks.join(", "), fastrand::Rng::with_seed(1));
    let mut tower = |link: fn(&[String]) -> String| {
        random.shuffle(&mut blocks);
        blocks.windows(2).map(link).collect::<Vec<_>>()
    };
    let start = tower(|pair| format!("{}: {}", pair[0], pair[1])).join(", ");
    let goal = tower(|pair| format!("on[{}] == {}", pair[0], pair[1])).join(" and ");
    let text = format!(
        "problem random {{
           type Block = [{names}]
           state on[Block]: Block? = None
           def clear(b: Block) = all(on[other] != b for other in Block)
           operator move(b: Block, to: Block) {{ require b != to and clear(b) and clear(to); on[b] = to }}
           operator to_table(b: Block) {{ require clear(b); on[b] = None }}
           on = {{{start}}}
           goal {goal}
         }}"
    );
    let solution = solve(&read(&text).unwrap(), Method::Any, &work(1_000_000));
    assert!(plan(&solution.answer).0 >= 29 && solution.expanded < 5_000, "{}", solution.expanded);
}

#[test]
fn a_goal_agenda_rebuilds_a_tower_with_an_arm() {
    for seed in 0..3 {
        let mut blocks: Vec<String> = (0..20).map(|at| format!("B{at}")).collect();
        let (names, mut random) = (blocks.join(", "), fastrand::Rng::with_seed(seed));
        let mut tower = |link: fn(&[String]) -> String| {
            random.shuffle(&mut blocks);
            blocks.windows(2).map(link).collect::<String>()
        };
        let start = tower(|pair| format!("on[{}] = {}\n", pair[0], pair[1]));
        let goal = tower(|pair| format!("goal on[{}] == {}\n", pair[0], pair[1]));
        let text = format!(
            "problem random {{
               type Block = [{names}]
               state on[Block]: Block? = None
               state held: Block? = None
               def clear(b: Block) = held != b and all(on[other] != b for other in Block)
               operator lift(b: Block) {{ require held is None and clear(b); on[b] = None; held = b }}
               operator stack(b: Block, to: Block) {{
                 require held == b and clear(to); on[b] = to; held = None
               }}
               operator drop(b: Block) {{ require held == b; held = None }}
               {start} {goal}
             }}"
        );
        let solution = solve(&read(&text).unwrap(), Method::Any, &work(1_000_000));
        assert!(plan(&solution.answer).0 <= 100 && solution.expanded < 1_000, "seed {seed}");
    }
}

#[test]
fn a_proof_that_meets_a_limit_leaves_the_best_plan_so_far() {
    let costs = RefCell::new(Vec::<Number>::new());
    let note = |run: &Run| costs.borrow_mut().push(run.cost);
    let options = Options { on_plan: Some(&note), ..Options::default() };
    let tour = "problem random {
      state at: 1..30 = 1
      state seen[1..30]: bool = False
      operator go(a: 1..30, b: 1..30) {
        require at == a and a != b
        cost (7 * a + 13 * b * b + a * b) % 53 + 1
        at = b; seen[b] = True
      }
      goal all(seen[city] for city in 1..30)
    }";
    let answer = solve_with(&read(tour).unwrap(), Method::Cheapest, &work(400_000), options).answer;
    let (costs, (cost, optimal, limit)) = (costs.take(), plan(&answer));
    assert_eq!((optimal, limit), (false, Some(Limit::Time)));
    assert!(costs.is_sorted_by(|earlier, later| earlier > later));
    assert_eq!(costs.last().map(|cost| cost.numerator()), Some(cost));

    let budget = Budget::default().with_memory(4 << 20);
    let (_, optimal, limit) = plan(&solve(&read(tour).unwrap(), Method::Cheapest, &budget).answer);
    assert_eq!((optimal, limit), (false, Some(Limit::Memory)));
}

#[test]
fn a_plan_from_the_opening_search_outlasts_a_limit() {
    let text = "problem random {
      state on[1..20]: bool = False
      operator set(k: 1..20) { require not on[k]; on[k] = True }
      goal all(on[k] for k in 1..20)
      estimate 2 * sum(1 for k in 1..20 if not on[k])
    }";
    let costs = RefCell::new(Vec::new());
    let note = |run: &Run| costs.borrow_mut().push(run.cost.numerator());
    let options = Options { on_plan: Some(&note), ..Options::default() };
    let answer = solve_with(&read(text).unwrap(), Method::Cheapest, &work(2_000), options).answer;
    assert_eq!((plan(&answer), costs.take()), ((20, false, Some(Limit::Time)), vec![20]));
}

#[test]
fn memory_limits_the_informed_methods() {
    let budget = work(50_000_000).with_memory(4 << 20);
    let answer = solve(&fifteen_puzzle(), Method::PatternDatabases, &budget).answer;
    assert!(matches!(answer, Answer::Limit { limit: Limit::Memory, .. }), "{answer:?}");
}

#[test]
fn no_heuristic_hides_an_error_that_lies_nearer_than_the_goal() {
    // The error is in a dead end, and further away than the first short search looks.
    let text = "problem random {
      state on[1..14]: bool = False
      state broken: bool = False
      state n: 0..1 = 0
      operator set(k: 1..14) { require not broken; on[k] = True }
      operator smash() { require all(on[k] for k in 1..9); broken = True }
      operator divide() { require broken; n = 1 // n }
      goal not broken and all(on[k] for k in 1..14)
    }";
    for method in [Method::Cheapest, Method::LmCut, Method::PatternDatabases] {
        let answer = solve(&read(text).unwrap(), method, &Budget::default()).answer;
        assert!(matches!(answer, Answer::Error { .. }), "{method:?} answered {answer:?}");
    }
}
