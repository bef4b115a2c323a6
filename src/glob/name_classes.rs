//! Sorts names into classes that no pattern can tell apart, so that matching one name answers for its whole class.

use rustc_hash::FxHashMap;

use super::Matcher;
use super::wildcard::Segment;

/// Stands for the set of segments that match a name.
pub type NameClass = usize;

pub struct NameClasses<'a> {
    /// A trie of the segments' literal endings, from their last byte. Node 0 is the empty ending.
    edges: FxHashMap<(usize, u8), usize>,
    /// For each node, the distinct segments with its ending.
    segments: Vec<Vec<&'a Segment>>,
    /// By the nodes and positions of the segments that match.
    classes: FxHashMap<Vec<(usize, usize)>, NameClass>,
    matching: Vec<(usize, usize)>,
}

impl<'a> NameClasses<'a> {
    pub fn new(matchers: impl Iterator<Item = &'a Matcher>) -> NameClasses<'a> {
        let (edges, classes, matching) = Default::default();
        let mut names = NameClasses {
            edges,
            segments: vec![Vec::new()],
            classes,
            matching,
        };
        for segment in matchers
            .flat_map(|matcher| &matcher.globs)
            .flat_map(|glob| glob.segments.iter().flatten())
        {
            names.add(segment);
        }
        names
    }

    fn add(&mut self, segment: &'a Segment) {
        // Letter case outside ASCII is left to the segment, which is then asked about every name.
        let ending = if segment.suffix().is_ascii() {
            segment.suffix()
        } else {
            ""
        };
        let mut node = 0;
        for byte in ending.bytes().rev() {
            node = *self
                .edges
                .entry((node, byte))
                .or_insert(self.segments.len());
            if node == self.segments.len() {
                self.segments.push(Vec::new());
            }
        }
        if !self.segments[node].contains(&segment) {
            self.segments[node].push(segment);
        }
    }

    pub fn class_of(&mut self, name: &str) -> NameClass {
        self.matching.clear();
        let mut bytes = name.bytes().rev();
        let mut reached = Some(0);
        while let Some(node) = reached {
            for (at, segment) in self.segments[node].iter().enumerate() {
                if segment.matches(name) {
                    self.matching.push((node, at));
                }
            }
            reached = bytes
                .next()
                .and_then(|byte| self.edges.get(&(node, byte.to_ascii_lowercase())).copied());
        }
        if let Some(&class) = self.classes.get(&self.matching) {
            return class;
        }
        let class = self.classes.len();
        self.classes.insert(self.matching.clone(), class);
        class
    }
}
