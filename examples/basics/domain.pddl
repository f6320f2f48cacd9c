(define (domain ferry)
  (:requirements :strips :typing)
  (:types car bank)
  (:predicates (moored ?b - bank) (parked ?c - car ?b - bank) (aboard ?c - car) (empty))
  (:action sail
    :parameters (?from ?to - bank)
    :precondition (moored ?from)
    :effect (and (not (moored ?from)) (moored ?to)))
  (:action drive-on
    :parameters (?c - car ?b - bank)
    :precondition (and (empty) (moored ?b) (parked ?c ?b))
    :effect (and (not (empty)) (not (parked ?c ?b)) (aboard ?c)))
  (:action drive-off
    :parameters (?c - car ?b - bank)
    :precondition (and (aboard ?c) (moored ?b))
    :effect (and (not (aboard ?c)) (parked ?c ?b) (empty))))
