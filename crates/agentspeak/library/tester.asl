// Pursues the goal of every plan whose label is annotated `test`, one after another.

{ include("$jasonJar/test/jason/inc/test_assert.asl") }
{ include("$jasonJar/test/jason/inc/test_performance.asl") }

!testing::run_all.

+!testing::run_all
   <- .findall(Goal, .relevant_plan({ +!_ }, { @_[test] +!Goal : _ <- _ }), Goals);
      for (.member(Goal, Goals)) { !testing::run(Goal) }.

+!testing::run(Goal) <- !Goal.
-!testing::run(Goal)[error(Error), error_msg(Message)] <- !testing::failed(error(Error, Message), Goal).

+!create_mock_agent(Name) <- .create_agent(Name, "mock_agent.asl").

// The clock moves on so far only when every agent has run out of work.
+!wait_idle(_) <- .wait(100).
