+!bid(Lot)[source(Seller)] : limit(Lot, Price) <- .send(Seller, tell, bid(Lot, Price)).
+!bid(_).

+bought(Lot, Price) <- .print("I bought the ", Lot, " for ", Price, ".").
