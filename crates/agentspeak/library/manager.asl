// Starts a tester for each file in a folder, and sums up their assertions.

testing::total(passed, 0).
testing::total(failed, 0).

!testing::sum_up.

+!create_tester_agents(Folder, Pattern) <- !create_tester_agents(Folder, Pattern, "/no such folder").
+!create_tester_agents(Folder, Pattern, Skipped)
   <- .concat(Folder, Skipped, Prefix);
      .list_files(Folder, Pattern, Files);
      for (.member(File, Files) & not .prefix(Prefix, File)) {
         .replace(File, "^.*/|[.]asl$", "", Name);
         .create_agent(Name, File)
      }.

@[atomic] +!testing::tally(Result) <- -testing::total(Result, N); +testing::total(Result, N + 1).

// Ten simulated minutes pass at once when the testers are done.
+!testing::sum_up
   <- .wait(600000);
      ?testing::total(passed, Passed);
      ?testing::total(failed, Failed);
      .println(Passed, " assertions passed and ", Failed, " failed.");
      .stopMAS(0, math.min(Failed, 1)).
