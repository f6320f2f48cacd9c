//! Which state each identifier belongs to: the highest one that it can be reached from.
//!
//! Each identifier has an *anchor*, one incoming link that leads back to its state. Losing any
//! other link costs nothing. Losing the anchor starts a search backwards for another, which visits
//! only what leads to that identifier, never the whole of memory.

use crate::arena::{Arena, Handle, Links, Lists, Table, handles};
use crate::symbols::Id;

handles!(LinkId);

#[derive(Clone, Copy, Default)]
struct Link {
    /// None once removed.
    from: Id,
    to: Id,
    incoming: Links<LinkId>,
    outgoing: Links<LinkId>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    level: u16,
    is_state: bool,
    /// Cut off from every state. It keeps its last level, which the chunker may still ask for.
    lost: bool,
    searched: bool,
    anchor: LinkId,
    incoming: LinkId,
    outgoing: LinkId,
}

#[derive(Default)]
pub struct Levels {
    places: Table<Id, Place>,
    links: Arena<LinkId, Link>,
    /// New links that may raise their target. Levels change only between waves of firing.
    raising: Vec<LinkId>,
    suspects: Vec<Id>,
    lost: Vec<Id>,
    /// The search's way from the suspect: an identifier, the link tried last, the link to try next.
    path: Vec<(Id, LinkId, LinkId)>,
    searched: Vec<Id>,
}

impl Levels {
    #[inline]
    pub fn create(&mut self, id: Id, level: u16) {
        *self.places.reach(id) = Place { level, ..Place::default() };
    }

    pub fn make_state(&mut self, id: Id) {
        self.places[id].is_state = true;
    }

    pub fn drop_state(&mut self, id: Id) {
        (self.places[id].is_state, self.places[id].lost) = (false, true);
        self.lost.push(id);
    }

    #[inline]
    pub fn level(&self, id: Id) -> u16 {
        self.places[id].level
    }

    pub fn is_lost(&self, id: Id) -> bool {
        self.places[id].lost
    }

    /// The level of a state; 0 for any other identifier.
    #[inline]
    pub fn state_level(&self, id: Id) -> u16 {
        if self.places[id].is_state { self.places[id].level } else { 0 }
    }

    /// Links to a state do not count.
    #[inline]
    pub fn link(&mut self, from: Id, to: Id) -> LinkId {
        let (source, target) = (self.places[from], self.places[to]);
        if target.is_state {
            return LinkId::default();
        }
        let link = self.links.insert(Link { from, to, ..Link::default() });
        self.links.link(source.outgoing, link, |link| &mut link.outgoing);
        self.links.link(target.incoming, link, |link| &mut link.incoming);
        (self.places[from].outgoing, self.places[to].incoming) = (link, link);
        if source.level < target.level || target.lost {
            self.raising.push(link);
        } else if source.level == target.level
            && target.anchor.is_none()
            && (source.is_state || source.anchor.is_some())
        {
            self.places[to].anchor = link;
        }
        link
    }

    #[inline(always)]
    pub fn unlink(&mut self, link: LinkId) {
        if link.is_some() {
            self.cut(link);
        }
    }

    fn cut(&mut self, link: LinkId) {
        let Link { from, to, .. } = self.links[link];
        if let Some(head) = self.links.unlink(link, |link| &mut link.outgoing) {
            self.places[from].outgoing = head;
        }
        if let Some(head) = self.links.unlink(link, |link| &mut link.incoming) {
            self.places[to].incoming = head;
        }
        self.links[link].from = Id::default();
        self.links.release(link);
        self.doubt(link);
    }

    /// `link` no longer leads back to its target's state.
    #[inline]
    fn doubt(&mut self, link: LinkId) {
        let to = self.links[link].to;
        let target = &mut self.places[to];
        if target.anchor == link || target.anchor.is_none() {
            target.anchor = LinkId::default();
            self.suspects.push(to);
        }
    }

    /// The next identifier that is cut off. The caller removes its links before it asks again; once
    /// there is none, every level is right.
    #[inline]
    pub fn next_lost(&mut self) -> Option<Id> {
        loop {
            self.raise();
            if let Some(id) = self.lost.pop() {
                if self.places[id].lost {
                    return Some(id);
                }
                continue;
            }
            let suspect = self.suspects.pop()?;
            let place = &mut self.places[suspect];
            if place.lost {
            } else if place.incoming.is_none() {
                place.lost = true;
                return Some(suspect);
            } else {
                self.search(suspect);
            }
        }
    }

    #[inline]
    fn raise(&mut self) {
        while let Some(link) = self.raising.pop() {
            let Link { from, to, .. } = self.links[link];
            let (source, target) = (self.places[from], &mut self.places[to]);
            if from.is_some() && !source.lost && (source.level < target.level || target.lost) {
                (target.level, target.anchor, target.lost) = (source.level, link, false);
                self.raising.extend(self.links.list(target.outgoing, |link| link.outgoing.next));
            }
        }
    }

    fn enter(&mut self, id: Id) {
        self.places[id].searched = true;
        self.searched.push(id);
        self.path.push((id, LinkId::default(), self.places[id].incoming));
    }

    /// Depth first, and along anchors first, since they lead straight to the state.
    fn search(&mut self, suspect: Id) {
        let level = self.places[suspect].level;
        self.enter(suspect);
        while let Some((id, tried, next)) = self.path.last_mut() {
            let anchor = self.places[*id].anchor;
            *tried = if tried.is_none() && anchor.is_some() {
                anchor
            } else if next.is_some() {
                std::mem::replace(next, self.links[*next].incoming.next)
            } else {
                self.path.pop();
                continue;
            };
            let from = self.links[*tried].from;
            let source = self.places[from];
            if source.level <= level && !source.lost && !source.searched {
                if source.is_state {
                    self.path.drain(..).for_each(|(id, link, _)| self.places[id].anchor = link);
                    self.searched.drain(..).for_each(|id| self.places[id].searched = false);
                    return;
                }
                self.enter(from);
            }
        }
        self.demote();
    }

    /// Nothing that was searched can be reached from its state. A lower state may still hold it.
    fn demote(&mut self) {
        while let Some(id) = self.searched.pop() {
            let place = &mut self.places[id];
            (place.searched, place.lost, place.anchor) = (false, true, LinkId::default());
            let (incoming, mut outgoing) = (place.incoming, place.outgoing);
            self.lost.push(id);
            self.raising.extend(self.links.list(incoming, |link| link.incoming.next));
            while outgoing.is_some() {
                self.doubt(outgoing);
                outgoing = self.links[outgoing].outgoing.next;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATES: usize = 3;

    /// The level of each identifier by plain search, or 0.
    fn reachable(links: &[(Id, Id, LinkId)], ids: usize) -> Vec<u16> {
        let mut levels = vec![0; ids + 1];
        for state in 1..=STATES {
            let mut open = vec![state];
            while let Some(id) = open.pop() {
                if levels[id] == 0 && (id == state || id > STATES) {
                    levels[id] = state as u16;
                    open.extend(
                        links.iter().filter(|l| l.0.position() == id).map(|l| l.1.position()),
                    );
                }
            }
        }
        levels
    }

    #[test]
    fn levels_are_those_of_a_full_search() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut levels, mut links, mut ids) = (Levels::default(), Vec::new(), STATES);
            for state in 1..=STATES {
                levels.create(Id::at(state), state as u16);
                levels.make_state(Id::at(state));
            }
            for _ in 0..60 {
                let before = reachable(&links, ids);
                let mut live: Vec<Id> =
                    (1..=ids).filter(|&id| before[id] != 0).map(Id::at).collect();
                for _ in 0..random.usize(1..8) {
                    let (from, mut to) =
                        (live[random.usize(..live.len())], live[random.usize(..live.len())]);
                    if random.u8(..5) < 2 && !links.is_empty() {
                        levels.unlink(links.swap_remove(random.usize(..links.len())).2);
                        continue;
                    }
                    if random.u8(..3) == 0 {
                        ids += 1;
                        to = Id::at(ids);
                        levels.create(to, levels.level(from));
                        live.push(to);
                    }
                    links.push((from, to, levels.link(from, to)));
                }
                let expected = reachable(&links, ids);
                while let Some(lost) = levels.next_lost() {
                    assert_eq!(expected[lost.position()], 0, "seed {seed}");
                    links
                        .extract_if(.., |link| link.0 == lost)
                        .for_each(|link| levels.unlink(link.2));
                }
                for (id, &level) in expected.iter().enumerate().skip(1) {
                    let place = levels.places[Id::at(id)];
                    assert_eq!(if place.lost { 0 } else { place.level }, level, "seed {seed}");
                }
            }
        }
    }
}
