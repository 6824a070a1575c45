//! The few messages of `onnx.proto` that a model needs, by their tags there.

use prost::Message;

/// Kinds of element, and of attribute.
const FLOAT: i32 = 1;
const INT64: i32 = 7;
const WHOLE: i32 = 2;

#[derive(Message)]
pub(super) struct Model {
    #[prost(int64, tag = "1")]
    pub format: i64,
    #[prost(string, tag = "2")]
    pub producer: String,
    #[prost(string, tag = "6")]
    pub notes: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub operators: Vec<OperatorSet>,
}

#[derive(Message)]
pub(super) struct OperatorSet {
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub constants: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<Value>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<Value>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(message, repeated, tag = "5")]
    pub attributes: Vec<Attribute>,
}

#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, tag = "3")]
    value: i64,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
pub(super) struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub kind: i32,
    #[prost(float, repeated, tag = "4")]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, tag = "7")]
    pub wholes: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
}

#[derive(Message)]
pub(super) struct Value {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dimensions: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, tag = "1")]
    size: i64,
    #[prost(string, tag = "2")]
    name: String,
}

impl Attribute {
    pub fn whole(name: &str, value: i64) -> Self {
        Self { name: name.to_owned(), value, kind: WHOLE }
    }
}

impl Tensor {
    pub fn of(shape: &[usize], floats: Vec<f32>) -> Self {
        Self {
            shape: shape.iter().map(|&size| size as i64).collect(),
            kind: FLOAT,
            floats,
            ..Self::default()
        }
    }

    pub fn indices(indices: impl Iterator<Item = usize>) -> Self {
        let wholes: Vec<_> = indices.map(|index| index as i64).collect();
        Self { shape: vec![wholes.len() as i64], kind: INT64, wholes, ..Self::default() }
    }
}

impl Value {
    /// A row of this `width` for each robot.
    pub fn rows(name: &str, width: usize) -> Self {
        let dimensions = vec![
            Dimension { size: 0, name: "robots".to_owned() },
            Dimension { size: width as i64, name: String::new() },
        ];
        let tensor = TensorType { element: FLOAT, shape: Some(Shape { dimensions }) };
        Self { name: name.to_owned(), kind: Some(Type { tensor: Some(tensor) }) }
    }
}
