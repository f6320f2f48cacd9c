!main.
+!main
   <- .concat([a], [b, c], [], A); .concat("a", b, 1.5, f(x), B); .print(A, B);
      .reverse([1, 2, 3], C); .reverse("abc", D); .print(C, D);
      .nth(1, [a, b, c], E); .nth(I, [a, b, c], c); .nth(0, "xy", F); .print(E, I, F);
      .delete(a, [a, b, a], G); .delete(0, [a, b], H); .delete("a", "banana", J); .delete(1, 3, "abcde", K);
      .print(G, H, J, K);
      .union([c, a], [b, a], U); .intersection([c, a, b], [b, a], V); .difference([c, a, b], [b], W); .print(U, V, W);
      .min([b, 3, a], Min); .max([f(1), f(3), f(2)], Max); .max(X, .member(X, [1, 5, 2]), Top); .print(Min, Max, Top);
      .findall(P, .prefix(P, [a, b]), Ps); .findall(S, .suffix(S, [a, b]), Ss); .findall(S, .sublist(S, [a, b, c]), Subs);
      .print(Ps, Ss, Subs);
      .findall(N, .range(N, 10, 1, -4), Ns); .findall(N, .substring("an", "banana", N), At); .print(Ns, At);
      .substring("abcdef", Cut, 2, 4); .upper_case(ab, Up); .lower_case("CD", Low); .replace("a-b-c", "-", "+", R);
      .print(Cut, Up, Low, R);
      .setof(X, .member(X, [b, a, b]), Set); .print(Set);
      Who = bob; .puts("hello #{Who}");
      .set.create(Z); .set.add_all(Z, [c, a]); .set.add(Z, b); .set.remove(Z, c); .print(Z, .length(Z));
      .map.create(M); .map.put(M, k, 1); .map.put(M, j, 2); .map.get(M, k, One); .map.get(M, z, Def, none); .print(M, One, Def);
      .queue.create(Q); .queue.add_all(Q, [3, 1, 2]); .queue.remove(Q, First); .queue.to_list(Q, Left); .print(First, Left);
      if (.empty([]) & .empty("") & not .empty([a])) { .print(empty) }.
