n(1). n(2). n(3)[source(bob), sure]. ~n(4).
same(X, X).
even(X) :- n(X) & X mod 2 == 0.
path(A, A, [A]).
path(A, C, [A | P]) :- edge(A, B) & path(B, C, P).
edge(a, b). edge(b, c). edge(a, c).

!main.
+!main
   <- !show; +n(0); +>n(9); !show;
      +n(1); +n(1)[source(eve)]; -n(1); -n(3); -n(X); .print(removed(X)); !show;
      -+n(7); !show;
      .findall(S, n(3)[source(S)], Sources); .findall(A, n(3)[A], Annotations); .print(Sources, Annotations);
      +v[source(a), source(b)]; .print(.count(v), " ", .count(v[source(_)]));
      ?~n(M); ?same(M, Copy); .print(Copy);
      .findall(P, path(a, c, P), Paths); .print(Paths);
      +{ odd(Y) :- n(Y) & not even(Y) }; .findall(Y, odd(Y), Odd); .print(Odd);
      ?missing(V); .print(V);
      .abolish(n(_)); !show;
      .assertz(k(1)); .assertz(k(2)); .asserta(k(0)); .findall(K, k(K), Ks); .print(Ks);
      +j(1); +j(2); for (j(K)) { -j(K); +j(K + 10) }; .findall(K, j(K), Ks2); .print(Ks2);
      for (.range(I, 1, 30)) { +big(I mod 3, I) }; -big(0, 30); .findall(I, big(0, I), Big); .print(Big).
+!show <- .findall(N, n(N), All); .print(All).
+?missing(found).
+n(X)[source(S)] <- .print(added(X, S)).
-n(X)[source(S)] <- .print(deleted(X, S)).
