!main.
+!main
   <- !try(.fail); !try({ ?absent }); !try({ 1 > 2 }); !try({ !unknown }); !try({ !never }); !try({ .nth(5, [], _) });
      !try({ .fail(error(mine), error_msg("why")) }); !try({ .wait(absent, 10) }); !try({ .send(nobody, tell, x) });
      !outer(X); .print(X);
      !retry(3);
      !twice; .print(after_twice);
      !!doomed; .wait(10); .fail_goal(sleep(1)); .wait(10);
      !!saved; .wait(10); .succeed_goal(sleep(2)); .wait(10);
      !sleep(3)[hard_deadline(20)]; .print(end).
+!try(Body) <- Body; .print(fine).
-!try(_)[error(E)] <- .print(E).
+!never : false.
+!outer(X) <- !inner; X = reached.
+!inner <- .fail; .print(unreached).
-!outer(handled)[code(C), code_line(L)] <- .print(C, " at ", L).
+!retry(N) : N > 0 <- .print(attempt(N)); .fail.
+!retry(0) <- .print(gave_up).
-!retry(N) <- !retry(N - 1).
+!twice <- !first; .print(unreached).
+!first <- .fail.
-!first <- .print(first_handler); .fail.
-!twice <- .print(second_handler).
+!doomed <- !sleep(1); .print(doomed_goes_on).
+!saved <- !sleep(2); .print(saved_goes_on).
+!sleep(_) <- .wait(5000); .print(overslept).
-!sleep(N) <- .print(woken(N)).
