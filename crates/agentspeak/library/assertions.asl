// Assertions. One that fails is reported, and the test goes on.

{ begin namespace(testing) }

same_members(A, B) :- not (.member(X, A) & not .member(X, B)) & not (.member(Y, B) & not .member(Y, A)).

equal(A, B) :- A == B | .list(A) & .list(B) & same_members(A, B).

// The goal whose plan made the assertion.
tested(Goal) :- .intention(_, _, [_, im(_, { +!Goal[source(_)] }, _, _) | _], current).
tested(test).

@[atomic] +!check(Assertion, Condition) : tested(Goal)
   <- if (default::Condition) { !passed(Assertion, Goal) } else { !failed(Assertion, Goal) }.

+!passed(Assertion, Goal)
   <- .log(info, Assertion, " in ", Goal, " PASSED");
      !report(passed).

+!failed(Assertion, Goal)
   <- .log(severe, Assertion, " in ", Goal, " FAILED");
      !report(failed).

+!report(Result) : .all_names(Agents) & .member(test_manager, Agents)
   <- .send(test_manager, achieve, testing::tally(Result)).
+!report(failed) <- .at("now +10 m", { +!testing::conclude }).
+!report(passed).

+!conclude <- .stopMAS(0, 1).

{ end }

@[atomic] +!assert_true(F) <- !testing::check(assert_true(F), F).
@[atomic] +!assert_false(F) <- !testing::check(assert_false(F), not F).
@[atomic] +!assert_equals(A, B) <- !testing::check(assert_equals(A, B), testing::equal(A, B)).
@[atomic] +!assert_equals(A, B, Within)
   <- !testing::check(assert_equals(A, B, Within), .number(A) & .number(B) & math.abs(A - B) <= Within).
@[atomic] +!assert_not_equals(A, B) <- !testing::check(assert_not_equals(A, B), A \== B).
@[atomic] +!assert_contains(L, X) <- !testing::check(assert_contains(L, X), .member(X, L)).
@[atomic] +!assert_not_contains(L, X)
   <- !testing::check(assert_not_contains(L, X), .length(L, _) & not .member(X, L)).
@[atomic] +!assert_greater_than(A, B)
   <- !testing::check(assert_greater_than(A, B), .number(A) & .number(B) & A > B).
@[atomic] +!assert_greater_than_equals(A, B)
   <- !testing::check(assert_greater_than_equals(A, B), .number(A) & .number(B) & A >= B).
@[atomic] +!assert_between(X, Low, High)
   <- !testing::check(assert_between(X, Low, High), .number(X) & Low <= X & X <= High).
@[atomic] +!force_pass <- !testing::check(force_pass, true).
@[atomic] +!force_failure(Why) <- !testing::check(force_failure(Why), false).
