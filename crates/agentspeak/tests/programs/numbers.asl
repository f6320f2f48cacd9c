!main.
+!main
   <- .print(1 + 2 * 3, " ", (1 + 2) * 3, " ", 2 ** 3 ** 2, " ", -2 ** 2, " ", 7 - 2 - 1);
      .print(7 / 2, " ", 7 div 2, " ", -7 div 2, " ", -7 mod 3, " ", 7.5 mod 2);
      .print(1 / 3, " ", 0.1 + 0.2, " ", 1e3, " ", 0.00001, " ", 12345678.5, " ", 1e18, " ", 1e21, " ", 1 / 0);
      .print(math.round(2.5), " ", math.round(-2.5), " ", math.floor(-1.5), " ", math.ceil(1.2), " ", math.abs(-3));
      .print(math.max(1, 2), " ", math.min([4, 2, 8]), " ", math.sum([1, 2, a]), " ", math.average([1, 2]));
      .print(math.median([3, 1, 2, 9]), " ", math.std_dev([1, 2, 3]), " ", math.sqrt(16), " ", math.pi);
      .print(.length([a, b]) + .length("abc"));
      X = 2; .print(f(X + 1, [X * 2])[n(-X)]);
      .set_random_seed(7); .random(R); .print(R, " ", math.floor(math.random(100)));
      .random([a, b, c, d, e], M); .print(M);
      .printf("%.2f|%8.3f|%-6s|%s|%05.1f%%", 2.675, math.pi, ab, 3, 9.25).
