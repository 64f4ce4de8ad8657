//! `$defs` and `$ref`: parts that are written once and used in several places.

use std::collections::HashMap;

use super::{DEEPEST, Node, Shape, Tally, too_deep};
use crate::Defect;

struct Expander<'a> {
    fragments: Option<&'a Node>,
    /// The pointers that are being followed.
    within: Vec<&'a str>,
    tally: Tally,
}

pub(super) fn expand(mut root: Node) -> Result<Node, Defect> {
    let Shape::Map(members) = &mut root.shape else { return Ok(root) };
    let fragments = members.extract_if(.., |(key, _)| key == "$defs").next().map(|(_, node)| node);
    if let Some(Node { line, shape: Shape::List(_) | Shape::Scalar(_) }) = &fragments {
        return Err(Defect::unreadable(*line, "$defs must be a mapping"));
    }
    Expander { fragments: fragments.as_ref(), within: Vec::new(), tally: Tally::default() }.expand(&root, 0)
}

impl<'a> Expander<'a> {
    fn expand(&mut self, node: &'a Node, depth: usize) -> Result<Node, Defect> {
        self.tally.count(node.text(), depth, node.line)?;
        let shape = match &node.shape {
            Shape::Scalar(_) => node.shape.clone(),
            Shape::List(items) => {
                Shape::List(items.iter().map(|item| self.expand(item, depth + 1)).collect::<Result<_, _>>()?)
            }
            Shape::Map(members) => {
                let mut own = Vec::new();
                for (key, member) in members.iter().filter(|(key, _)| key != "$ref") {
                    self.tally.text += key.len();
                    own.push((key.clone(), self.expand(member, depth + 1)?));
                }
                match node.get("$ref").map(|pointer| self.follow(pointer, depth)).transpose()? {
                    None => Shape::Map(own),
                    Some(target) if own.is_empty() => target,
                    Some(target @ Shape::Map(_)) => overlaid(target, Shape::Map(own)),
                    Some(_) => {
                        return Err(Defect::unreadable(node.line, "a $ref with other keys must lead to a mapping"));
                    }
                }
            }
        };
        Ok(Node { line: node.line, shape })
    }

    fn follow(&mut self, pointer: &'a Node, depth: usize) -> Result<Shape, Defect> {
        let fault = |message: &str| Defect::unreadable(pointer.line, message);
        let path = pointer.text().and_then(|text| text.strip_prefix("#/$defs/"));
        let path = path.ok_or_else(|| fault("a $ref must be text in quotes that starts with #/$defs/"))?;
        if self.within.contains(&path) {
            return Err(fault(&format!("the fragment “{path}” refers to itself")));
        }
        if self.within.len() >= DEEPEST {
            return Err(too_deep(pointer.line));
        }
        let step = |node: &'a Node, segment: &str| match &node.shape {
            Shape::List(items) => items.get(segment.parse::<usize>().ok()?),
            _ => node.get(&segment.replace("~1", "/").replace("~0", "~")),
        };
        let target = self.fragments.and_then(|fragments| path.split('/').try_fold(fragments, step));
        let target = target.ok_or_else(|| fault(&format!("$defs has no fragment “{path}”")))?;
        self.within.push(path);
        let expanded = self.expand(target, depth);
        self.within.pop();
        Ok(expanded?.shape)
    }
}

/// Mappings merge at every depth, and anything else replaces.
fn overlaid(below: Shape, above: Shape) -> Shape {
    match (below, above) {
        (Shape::Map(below), Shape::Map(above)) => {
            let mut merged: HashMap<String, Node> = below.into_iter().collect();
            for (key, Node { line, shape }) in above {
                let shape = match merged.remove(&key) {
                    Some(below) => overlaid(below.shape, shape),
                    None => shape,
                };
                merged.insert(key, Node { line, shape });
            }
            let mut members: Vec<_> = merged.into_iter().collect();
            members.sort_by(|(left, _), (right, _)| left.cmp(right));
            Shape::Map(members)
        }
        (_, above) => above,
    }
}
