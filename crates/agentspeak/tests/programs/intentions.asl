!main.
+!main
   <- !!job(1); !!job(2); .wait(20);
      .findall(N, .intend(job(N)), L0); .sort(L0, L); .print(L);
      .suspend(job(1)); .wait(20);
      if (.desire(job(1)) & not .intend(job(1))) { .print(only_desired) };
      .resume(job(1)); .wait(20); .drop_intention(job(2)); .wait(300);
      .at("now +20 ms", { +bell(1) }); .wait({ +bell(B) }); .print(rang(B));
      .wait({ +silence }, 20, T); if (T >= 20) { .print(timed_out) };
      !!later; .wait(flag(F)); .print(F);
      .signal({ +ping }); .wait(20); if (not ping) { .print(no_belief) };
      .add_plan({ @extra +!new(X) <- .print(new(X)) }); !new(1);
      .add_plan("+!new(X) <- .print(newer(X)).", self, begin); !new(2);
      .add_plan({ @plain +!old <- a }); .plan_label(P, plain); .print(P);
      .remove_plan(extra); .relevant_plans({ +!new(_) }, Ps); .length(Ps, Left); .print(Left).
+!job(N) <- .wait(200); .print(done(N)).
+!later <- .wait(20); +flag(up).
+ping <- .print(ping).
^!job(N)[state(S)] <- .print(N, " ", S).
