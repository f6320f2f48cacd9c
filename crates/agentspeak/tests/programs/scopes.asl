{ begin namespace(hidden, local) }
secret(1).
+!tell(X) : secret(X).
{ end }
{ begin namespace(shared) }
value(2).
+!get(X) <- ?value(X); .print(this_ns).
{ end }

!main.
+!main
   <- !hidden::tell(A); !shared::get(B); .print(A, B);
      +other::value(3); .findall(N - V, false, _); .findall([N, V], N::value(V), All0); .sort(All0, All); .print(All);
      !order(tea); !step;
      !!events; !guard(2); .print(guard_ended); !until(4); .print(until_ended);
      !reach; .print(reached).
+!order(What) <- !step; !deeper. {
   +!step <- .print(inner(What)).
   +!deeper <- !step.
}
+!step <- .print(outer).
+!events <- for (.range(I, 1, 4)) { .wait(30); +tick(I) }.
+!guard(Limit) <: false <- .print(guarding). {
   +tick(Limit) <- .print(enough); .done.
   +tick(I) <- .print(tick(I)).
}
+!until(N) <: tick(N) <- .wait(5000); .print(unreached).

{ begin ebdg(reach) }
+!reach <- .print(first_way).
+!reach <- .print(second_way); +reach; .wait(50); .print(unreached).
{ end }
