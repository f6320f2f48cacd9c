//! Spaces without a `words` block, whose vocabulary is their names and descriptions.

use crate::check;

#[test]
fn jugs() {
    let jugs = r#"problem jugs {
      type Jug = [bottle, pail]
      given capacity[Jug]: volume = [3 litre, 5 litre]
      state amount[j: Jug]: 0..capacity[j] = 0
      operator fill(j: Jug) "Fill the {j}." { amount[j] = capacity[j] }
      operator empty(j: Jug) "Empty the {j}." { amount[j] = 0 }
      operator pour(a: Jug, b: Jug) "Pour the {a} into the {b}." {
        require a != b and amount[a] > 0
        let moved = min(amount[a], capacity[b] - amount[b])
        amount[a] -= moved
        amount[b] += moved
      }
      goal any(amount[j] == 4 litre for j in Jug)
    }"#;
    check(jugs, "
        Fill the 5 litre jug and pour it into the bottle. => By \"it\", I assume you mean the pail. OK.
        How much is in the pail? => 2 litres.
        Does the bottle contain more than 2500 ml? => Yes.
        Which jug has the largest capacity? => The pail.
        Is any jug empty? => No.
        Get 4 litres in the pail. => OK.
        How did you do it? => By emptying the bottle; then pouring the pail into the bottle; then filling the pail; then pouring the pail into the bottle.
        Solve the problem. => That is already so.
        Put 4 litres in the bottle. => I can't...
        How many times did you fill the pail? => Twice.
        What was the amount of the pail at first? => 0 litres.
        Is the capacity of the pail 5 kg? => I can't measure \"capacity\" by \"5 kg\".
    ");
}

#[test]
fn tables_become_prepositions_adjectives_and_verbs() {
    let post = "problem post {
      type Town = [Ayr, Bath]
      type Parcel = [p1, p2]
      given size[Parcel]: [tiny, bulky] = [tiny, bulky]
      given urgent[Parcel]: bool = {p2}
      state at: Town = Ayr
      state location[Parcel]: Town? = Ayr
      state carrying: set[Parcel] = {}
      operator drive(to: Town) { at = to }
      operator load(p: Parcel) { require location[p] == at; location[p] = None; carrying.add(p) }
      operator unload(p: Parcel) { require p in carrying; location[p] = at; carrying.remove(p) }
      goal location[p1] == Bath
    }";
    check(
        post,
        "
        Which parcels are urgent but not tiny? => P2.
        Take the bulky parcel to Bath. => OK.
        What did you do? => I loaded p2; then drove to Bath; then unloaded p2.
        Load the parcel in Ayr. => OK.
        What are you carrying? => P1.
        Where are you? => At Ayr.
    ",
    );
}
