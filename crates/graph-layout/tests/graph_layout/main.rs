//! Tests of the layout through its public interface.

mod check;
mod generate;
mod properties;
mod scale;
mod shapes;
mod stability;
