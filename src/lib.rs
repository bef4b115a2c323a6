#![allow(dead_code)]
mod loader;
mod release;
mod syntax;
mod workspace;
