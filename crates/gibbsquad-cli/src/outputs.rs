//! A command's output files: checked before the work, and written together after it.

use std::path::{Path, PathBuf};

use gibbsquad::Result;
use gibbsquad::figure::{Figure, check_format};
use gibbsquad::io::{check_outputs, write_all};

pub struct Outputs<'a> {
    files: Vec<&'a Path>,
    plot: Option<&'a Path>,
}

impl<'a> Outputs<'a> {
    pub fn check<'b>(
        files: Vec<&'a Path>,
        plot: Option<&'a Path>,
        inputs: impl IntoIterator<Item = &'b PathBuf>,
    ) -> Result<Self> {
        plot.map(check_format).transpose()?;
        let inputs: Vec<&Path> = inputs.into_iter().map(PathBuf::as_path).collect();
        check_outputs(&files.iter().copied().chain(plot).collect::<Vec<_>>(), &inputs)?;
        Ok(Self { files, plot })
    }

    /// The figure's file and its bytes, if one was asked for.
    pub fn render(&self, figure: impl FnOnce() -> Result<Figure>) -> Result<Option<(&'a Path, Vec<u8>)>> {
        self.plot.map(|path| Ok((path, figure()?.render(path)?))).transpose()
    }

    /// Writes each file's contents and, if one was asked for, the figure.
    pub fn write(self, contents: &[Vec<u8>], figure: impl FnOnce() -> Result<Figure>) -> Result<()> {
        let image = self.render(figure)?;
        let files = self.files.into_iter().zip(contents).chain(image.iter().map(|(path, bytes)| (*path, bytes)));
        Ok(write_all(&files.map(|(path, bytes)| (path, bytes.as_slice())).collect::<Vec<_>>())?)
    }
}
