// polya act examples/agentspeak/courier.asl
//
// No plan here says how to get a parcel somewhere, so such a goal is planned in the space.

{ space("depot.space") }

robot(hall).
parcel(tea, kitchen).
parcel(post, hall).

!round.

+!round
   <- !parcel(tea, study);
      !parcel(post, kitchen);
      ?robot(Room);
      .print("Done, in the ", Room, ".").

// A step that the agent has a plan for is pursued as a goal.
+!go(Room) <- .print("Going to the ", Room, ".").
+!take(Parcel) <- .print("Taking the ", Parcel, ".").
+!leave(Parcel) <- .print("Leaving the ", Parcel, ".").
