//! Taking tokens back.

use super::{Role, Token, Tokens};
use crate::arena::{Handle, Lists};
use crate::rete::{Lost, TokenId};

impl Tokens {
    /// Deletes all below a gate but its probe.
    pub(super) fn close(&mut self, gate: TokenId) {
        self.tokens[gate].open = false;
        let has_probe = self.role(gate) == Role::Gate;
        while let Some(child) = self.tokens[gate].children.some() {
            if has_probe && self.tokens[child].siblings.next.is_none() {
                break;
            }
            self.delete(child, true);
        }
    }

    /// Deletes `top` and all below it. `blocked` says that a negation is the cause.
    ///
    /// No place is used again during a deletion, so the dead can still be read.
    pub fn delete(&mut self, top: TokenId, blocked: bool) {
        if let Some(head) = self.tokens.unlink(top, |token| &mut token.siblings) {
            let parent = self.tokens[top].parent;
            self.tokens[parent].children = head;
        }
        let mut token = top;
        loop {
            self.discard(token, blocked);
            let mut next = self.tokens[token].children;
            while next.is_none() {
                if token == top {
                    return;
                }
                (next, token) = (self.tokens[token].siblings.next, self.tokens[token].parent);
            }
            token = next;
        }
    }

    /// Takes a token out of every list but its parent's.
    #[inline(always)]
    fn discard(&mut self, token: TokenId, blocked: bool) {
        match self.role(token) {
            role @ (Role::Join | Role::Absent) => {
                if let Some(head) = self.tokens.unlink(token, |token| &mut token.in_bucket) {
                    let bucket = &mut self.buckets[self.tokens[token].key];
                    *(if role == Role::Join { &mut bucket.joins } else { &mut bucket.negations }) =
                        head;
                }
            }
            Role::Blocks(gate) if self.role(gate) != Role::Dead => self.unblock(gate),
            Role::Fired(inst) => {
                self.lost.push(Lost { inst, fingerprint: blocked.then(|| self.fingerprint(token)) })
            }
            _ => {}
        }
        if let Some(head) = self.tokens.unlink(token, |token| &mut token.of_wme) {
            let Token { wme, .. } = self.tokens[token];
            self.entries[wme].tokens = head;
        }
        self.set_role(token, Role::Dead);
        self.tokens.release(token);
    }
}
