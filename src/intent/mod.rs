//! All that guesses at what an author meant. See [`vocabulary`] for what a guess may do.

pub mod attitude;
pub mod imports;
pub mod misplaced;
pub mod nearest;
pub mod other_tools;
pub mod past;
pub mod records;
pub mod sentence;
pub mod statements;
pub mod tracing;
pub mod vocabulary;
