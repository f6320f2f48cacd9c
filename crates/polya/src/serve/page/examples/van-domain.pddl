; A van that carries one parcel at a time.
(define (domain van)
  (:requirements :strips :typing)
  (:types place parcel)
  (:predicates (road ?from ?to - place) (van-at ?here - place)
               (at ?p - parcel ?here - place) (aboard ?p - parcel) (empty))

  (:action drive
    :parameters (?from ?to - place)
    :precondition (and (van-at ?from) (road ?from ?to))
    :effect (and (not (van-at ?from)) (van-at ?to)))

  (:action load
    :parameters (?p - parcel ?here - place)
    :precondition (and (van-at ?here) (at ?p ?here) (empty))
    :effect (and (not (at ?p ?here)) (not (empty)) (aboard ?p)))

  (:action unload
    :parameters (?p - parcel ?here - place)
    :precondition (and (van-at ?here) (aboard ?p))
    :effect (and (not (aboard ?p)) (empty) (at ?p ?here))))
