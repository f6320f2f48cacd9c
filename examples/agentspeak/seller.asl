// Sells each lot to the highest bidder, at the second-highest bid.

!sell([vase, clock, lamp]).

+!sell([]).
+!sell([Lot | Rest])
   <- .broadcast(achieve, bid(Lot));
      .wait(1000);
      .findall(bid(Price, Bidder), bid(Lot, Price)[source(Bidder)], Bids);
      .sort(Bids, Rising);
      .reverse(Rising, Falling);
      !close(Lot, Falling);
      !sell(Rest).

+!close(Lot, [bid(_, Winner), bid(Price, _) | _]) <- .send(Winner, tell, bought(Lot, Price)).
-!close(Lot, _) <- .print("The ", Lot, " had too few bids.").
