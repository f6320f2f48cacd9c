!main.
+!main
   <- .sort([b, "b", 2, [1], f(b), f(a, a), a, "a", [], 1, ~a, g, a[x]], L); .print(L);
      .print(p(1)[z, a, m(2)], " ", ~q, " ", ns::r(1), " ", 'Quoted name', " ", f("s"), " ", [a | T], " ", Free);
      p(1, 2)[a] =.. Parts; .print(Parts);
      Built =.. [foo, [1, b], [x]]; .print(Built);
      !test(p[a] = p[a, b]); !test(p[a, b] = p[a]); !test(p == p[a]); !test(p = p[a]);
      !test(1 < a); !test("a" < a); !test([1, 2] < [1, 3]); !test(not a | b & c);
      X[a] = p(1)[a, b]; .print(X);
      p[b | Rest] = p[a, b, c]; .print(Rest);
      ~Y = ~q(1); .print(Y);
      N::Z = ns::r(1); .print(N, " ", Z);
      .add_annot([a, b[y]], x, Annotated); .print(Annotated);
      .add_nested_source(a[source(bob), k], eve, Nested); .print(Nested);
      .findall(K, .type(a, K), Ks1); .findall(K, .type([X], K), Ks2); .findall(K, .type(f(_), K), Ks3);
      .print(Ks1, Ks2, Ks3);
      .term2string(Read, "f(1+2, [a])[b]"); .term2string(g("x"), Written); .print(Read, " ", Written);
      .print({ +!g(1) }, " ", { a; !b; -+c(1) }, " ", { +!g : a & not b <- .print(x) }, " ", { a :- b | c }).
+!test(F) : F <- .print(F, " holds").
+!test(F) <- .print(F, " does not hold").
