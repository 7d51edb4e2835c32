//! The native methods for the operator's queue rules, which need no engine.
