//! The notation from the outside: text in, and diagnostics or the cheapest cost out.

mod blocks;
mod expressions;
mod hierarchy;
mod layout;
mod manual;
mod mistakes;
mod operators;
mod outside;
mod robustness;
mod rules;
mod support;
mod tables;
mod units;
mod worlds;
