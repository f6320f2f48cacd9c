// An agent that knows nothing until it is told.
