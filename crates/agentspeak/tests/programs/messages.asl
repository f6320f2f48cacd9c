!main.
+!main
   <- .create_agent(peer); .my_name(Me);
      .send(peer, tell, [fact(1), fact(2)]); .wait(50);
      .send(peer, askOne, fact(_), One); .print(One);
      .send(peer, askAll, fact(_), All); .print(All);
      .send(peer, untell, fact(2)); .wait(50); .send(peer, askOne, fact(2), No); .print(No);
      .send(peer, tellHow, [{ @echo +!echo(X)[source(S)] <- .send(S, tell, heard(X)) }, { +?sum(A, B, C) <- C = A + B }]);
      .wait(50); .send(peer, achieve, echo(hi)); .wait(heard(_)); .wait(20);
      .send(peer, askOne, sum(1, 2, _), Sum); .print(Sum);
      .send(peer, askHow, { +!echo(_) }, Plans); .length(Plans, Count); .print(Count);
      .send(peer, untellHow, echo); .wait(50); .send(peer, askHow, { +!echo(_) }, None); .print(None);
      .send(peer, tellHow, { +?slow(1) <- .wait(300) }); .wait(50); .send(peer, askOne, slow(_), Late, 20); .print(Late);
      .send(peer, tellHow, { +!nag[source(S)] <- .wait(100); .send(S, tell, heard(nag)) }); .wait(50);
      .send(peer, achieve, nag); .wait(30); .send(peer, unachieve, nag); .wait(400);
      .send([peer], askOne, fact(_), Each); .print(Each);
      .send(Me, signal, knock); .wait(20); .send(Me, wave, hello); .wait(20);
      .df_register(cook); .df_search(cook, Cooks); .print(Cooks);
      .kill_agent(peer); .wait(50); .all_names(Names); if (not .member(peer, Names)) { .print(gone) }.
+heard(X)[source(S)] <- .print(S, " says ", X).
+knock[source(S)] <- .print(knock(S)).
+!kqml_received(S, wave, C, _) <- .print(S, " waves ", C).
