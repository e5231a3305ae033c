//! Tables, draw files, atomic writes and plots.
