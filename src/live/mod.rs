//! `emplace serve`: the page of one plan, on a study that stays loaded.
//!
//! The [`server`] guards the requests. Each becomes an [`action`], which the [`session`] turns into one more [`state`]
//! of its history. The [`view`] of a state is the record that any report is made from.

mod action;
mod server;
mod session;
mod state;
mod view;

pub use server::serve;
pub use session::Session;
