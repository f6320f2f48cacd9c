// The mean simulated nanoseconds that a goal takes.

@[atomic] +!check_performance(Goal, Times, Mean)
   <- .nano_time(Start);
      for (.range(_, 1, Times)) { !Goal };
      .nano_time(End);
      Mean = (End - Start) / Times.
