c(0).
!main.
+!main
   <- for (.member(X, [1, 2, 3])) { if (X == 1) { .print(one) } elif (X == 2) { .print(two) } else { .print(many) } };
      .print(X);
      while (c(N) & N < 3) { -+c(N + 1); .print(N) };
      if (c(M)) { K = M + 1 }; .print(M, K);
      for (.range(I, 1, 2)) { for (.range(J, I, 2)) { .print(I, J) } };
      !factorial(10, F); .print(F);
      !count_to(0, 500, Last); .print(Last);
      !double([1, 2, 3], Doubled); .print(Doubled);
      !alias(P, Q); P = 1; .print(Q);
      Goal = factorial(3, Six); !Goal; .print(Six);
      Body = { .print(first); .print(second) }; Body;
      (.print(a1); .print(a2)) |&| (.print(b1); .print(b2); .print(b3)); .print(joined);
      (.wait(50); .print(slow)) ||| (.wait(10); .print(fast)); .print(raced).
+!factorial(0, 1).
+!factorial(N, F) <- !factorial(N - 1, G); F = N * G.
+!count_to(N, N, N).
+!count_to(I, N, R) <- !count_to(I + 1, N, R).
+!double([], []).
+!double([H | T], [H * 2 | D]) <- !double(T, D).
+!alias(Z, Z).
