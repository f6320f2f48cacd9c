(define (problem swap) (:domain ferry)
  (:objects taxi van - car north south - bank)
  (:init (empty) (moored north) (parked taxi north) (parked van south))
  (:goal (and (parked taxi south) (parked van north))))
