//! A lane-typed hardware description.
