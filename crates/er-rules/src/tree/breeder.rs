//! Trees as a kind of genome: ramped half-and-half, and subtree crossover and mutation.

use er_genome::{Crossover, Random, Variation};
use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Function, Grammar, MOST_DEPTH, MOST_NODES, Node, Tree, subtree};

/// The chance that a subtree which is chosen to be changed is more than a leaf.
const INNER_CHANCE: f64 = 0.9;
/// How often a change is tried before the parent is left as it is.
const TRIES: usize = 8;
/// Of a subtree that mutation grows.
const MUTANT_DEPTH: usize = 3;

/// How trees are grown and changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TreeSettings {
    /// What new nodes may call. By default that is `if<=` and `do` if there are moves, and otherwise
    /// `+`, `-`, `*`, `/` and `if<=`.
    pub functions: Option<Vec<Function>>,
    /// The numbers that new leaves may be. Without this, they are hundredths from -1 to 1.
    pub constants: Option<Vec<f32>>,
    /// The least and greatest depth of a random tree, by default `[2, 6]`. Half are full to their
    /// depth, as far as `most_nodes` allows.
    pub depth: [usize; 2],
    /// No child is kept that has more nodes than this.
    pub most_nodes: usize,
    /// Nor one that is deeper than this.
    pub most_depth: usize,
    /// The chance that a subtree of a child is grown anew.
    pub mutation: f64,
}

impl Default for TreeSettings {
    fn default() -> Self {
        Self {
            functions: None,
            constants: None,
            depth: [2, 6],
            most_nodes: 100,
            most_depth: 17,
            mutation: 0.5,
        }
    }
}

impl TreeSettings {
    /// Refuses settings that cannot be used.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("most_nodes", self.most_nodes, 1..=MOST_NODES)?;
        require_within("most_depth", self.most_depth, 0..=MOST_DEPTH)?;
        let [least, greatest] = self.depth;
        require(least <= greatest, "depth", "the lesser depth comes first")?;
        let constants = self.constants.as_deref().unwrap_or_default();
        require_at_most("constants", constants.len(), 1000)?;
        require(constants.iter().all(|it| it.is_finite()), "constants", "each must be finite")?;
        require_within("mutation", self.mutation, 0.0..=1.0)
    }
}

/// Makes and changes trees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TreeBreeder {
    settings: TreeSettings,
    expressions: usize,
    calls: Vec<Node>,
    /// `None` stands for a random number.
    leaves: Vec<Option<Node>>,
}

impl TreeBreeder {
    /// A breeder of trees in this `grammar`.
    pub fn new(grammar: &Grammar, settings: TreeSettings) -> Result<Self, BadSetting> {
        use Function::{Add, Divide, Do, IfAtMost, Multiply, Subtract};
        grammar.check().and(settings.check())?;
        let expressions = grammar.expressions();
        require(
            settings.most_nodes >= expressions,
            "most_nodes",
            "must allow a node for each output",
        )?;

        let usual: &[_] = if grammar.moves.is_empty() {
            &[Add, Subtract, Multiply, Divide, IfAtMost]
        } else {
            &[IfAtMost, Do]
        };
        let functions =
            settings.functions.as_deref().unwrap_or(usual).iter().copied().map(Node::Call);
        let (calls, mut leaves): (Vec<_>, Vec<_>) = functions.partition(|node| node.arity() > 0);
        leaves.extend((0..grammar.vocabulary.inputs.len() as u16).map(Node::Input));
        leaves.extend((0..grammar.moves.len() as u16).map(Node::Move));
        leaves.extend(settings.constants.iter().flatten().copied().map(Node::Number));
        let mut leaves: Vec<_> = leaves.into_iter().map(Some).collect();
        if settings.constants.is_none() || leaves.is_empty() {
            // About one leaf in four is then a number.
            leaves.resize(leaves.len() + leaves.len() / 3 + 1, None);
        }
        Ok(Self { settings, expressions, calls, leaves })
    }

    /// Adds an expression of at most this `depth`, which is full or else ragged. Beyond its first
    /// node, it uses up some of the `spare` ones.
    fn grow(
        &self,
        depth: usize,
        is_full: bool,
        spare: &mut usize,
        nodes: &mut Vec<Node>,
        random: &mut Random,
    ) {
        let may_call = depth > 0 && !self.calls.is_empty() && (is_full || random.chance(0.5));
        let call = may_call.then(|| self.calls[random.index(self.calls.len())]);
        let node = call
            .filter(|call| call.arity() <= *spare)
            .or_else(|| self.leaves[random.index(self.leaves.len())]);
        let node = node.unwrap_or_else(|| Node::Number((random.index(201) as f32 - 100.0) / 100.0));
        nodes.push(node);
        *spare -= node.arity();
        self.grow_each(node.arity(), depth.saturating_sub(1), is_full, spare, nodes, random);
    }

    /// Adds `count` such expressions, which share the spare nodes fairly.
    fn grow_each(
        &self,
        count: usize,
        depth: usize,
        is_full: bool,
        spare: &mut usize,
        nodes: &mut Vec<Node>,
        random: &mut Random,
    ) {
        for left in (1..=count).rev() {
            let mut own = *spare / left;
            *spare -= own;
            self.grow(depth, is_full, &mut own, nodes, random);
            *spare += own;
        }
    }

    /// Puts a `graft` in place of one of the tree's subtrees, if that can be done within the limits.
    fn splice(
        &self,
        tree: &mut Tree,
        random: &mut Random,
        mut graft: impl FnMut(&mut Random) -> Vec<Node>,
    ) {
        for _ in 0..TRIES {
            let cut = subtree(&tree.nodes, choose_root(tree, random));
            let child = Tree {
                nodes: [&tree.nodes[..cut.start], &graft(random), &tree.nodes[cut.end..]].concat(),
            };
            // A tree that was written past the limits may keep its size, but not grow.
            if child.size() <= self.settings.most_nodes.max(tree.size())
                && child.depth() <= self.settings.most_depth.max(tree.depth())
            {
                *tree = child;
                return;
            }
        }
    }
}

fn choose_root(tree: &Tree, random: &mut Random) -> usize {
    let is_inner = random.chance(INNER_CHANCE) && tree.nodes.iter().any(|node| node.arity() > 0);
    let roots = || (0..tree.size()).filter(|&at| (tree.nodes[at].arity() > 0) == is_inner);
    roots().nth(random.index(roots().count())).unwrap_or(0)
}

impl Variation for TreeBreeder {
    type Genome = Tree;

    fn random(&self, random: &mut Random) -> Tree {
        let [least, greatest] =
            self.settings.depth.map(|depth| depth.min(self.settings.most_depth));
        let (depth, is_full) = (least + random.index(greatest - least + 1), random.chance(0.5));
        let (mut spare, mut nodes) = (self.settings.most_nodes - self.expressions, Vec::new());
        self.grow_each(self.expressions, depth, is_full, &mut spare, &mut nodes, random);
        Tree { nodes }
    }

    fn mutate(&self, tree: &mut Tree, random: &mut Random) {
        if random.chance(self.settings.mutation) {
            self.splice(tree, random, |random| {
                let mut nodes = Vec::new();
                self.grow(
                    MUTANT_DEPTH,
                    false,
                    &mut { self.settings.most_nodes },
                    &mut nodes,
                    random,
                );
                nodes
            });
        }
    }

    /// Swaps a subtree, whatever the style.
    fn cross(&self, tree: &mut Tree, mate: &Tree, _style: Crossover, random: &mut Random) {
        self.splice(tree, random, |random| {
            mate.nodes[subtree(&mate.nodes, choose_root(mate, random))].to_vec()
        });
    }
}
