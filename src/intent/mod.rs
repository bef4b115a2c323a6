//! All that guesses at what an author meant. See [`vocabulary`] for what a guess may do.

pub mod attitude;
pub mod imports;
pub mod installed;
pub mod misplaced;
pub mod nearest;
pub mod other_tools;
pub mod past;
pub mod path_claims;
pub mod places;
pub mod records;
pub mod rewording;
pub mod sentence;
pub mod statements;
pub mod telling;
pub mod tracing;
pub mod vocabulary;
pub mod witness;
