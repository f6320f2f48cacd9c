seen(1).
!a. !b. !c.
+seen(X) <- .print(seen(X)); .print(still(X)).
+!a <- .print(a1); +x; .print(a2); !sub(a); .print(a3); !!d; .print(a4); -+seen(2); .print(a5).
+!b <- .print(b1); if (true) { .print(b2) }; for (.range(I, 3, 4)) { .print(b, I) }; !whole; .print(b5); ++seen(3); .print(b6).
+!c <- .print(c1); !empty; .print(c2); ?seen(_); X = 1; .print(c3); -x; .print(c4); !broken; .print(c5).
+!d <- .print(d1); .print(d2).
+!sub(W) <- .print(sub(W)).
+!empty.
@[atomic] +!whole <- .print(w1); !sub(w); +y; .print(w2).
+!broken <- .fail.
-!broken <- .print(mended).
