//! The library's ways of reading a problem.

use std::path::Path;

use super::context::located;
use super::{InputError, Loaded, load, load_text};
use crate::model::{Problem, Setting};

impl Problem {
    /// Reads a problem file, and the data files that it names.
    ///
    /// ```
    /// let problem = emplace::Problem::load("problems/laboratory.yaml")?;
    /// assert_eq!(problem.objective(), emplace::Objective::Spread);
    /// # Ok::<(), emplace::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with the input. A file with a `sweep` needs [`Problem::load_all`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, InputError> {
        only_problem(load(path.as_ref())?, path.as_ref())
    }

    /// Reads a problem file as one problem for each setting of its `sweep`, in order; or as one, if it has none.
    ///
    /// ```
    /// let problems = emplace::Problem::load_all("problems/town/how-many-clinics.yaml")?;
    /// assert_eq!(problems.len(), 5);
    /// # Ok::<(), emplace::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with the input.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, InputError> {
        Ok(load(path.as_ref())?.problems)
    }

    /// Reads the text of a problem file. Paths in it are relative to the working directory.
    ///
    /// ```
    /// let text = "{name: triangle, objective: median, place: 1, graph: {edges: [[a, b], [b, c], [c, a]]}}";
    /// assert_eq!(emplace::Problem::from_yaml(text)?.name(), Some("triangle"));
    /// # Ok::<(), emplace::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with the input. A `sweep` is refused.
    pub fn from_yaml(text: &str) -> Result<Self, InputError> {
        only_problem(load_text(text, Path::new(""))?, Path::new(""))
    }
}

pub fn only_problem(loaded: Loaded, label: &Path) -> Result<Problem, InputError> {
    let only = loaded.problems.into_iter().find(|problem| problem.setting == Setting::default());
    let cause = "`sweep` makes several problems; read the file with `Problem::load_all`";
    only.ok_or_else(|| InputError::new(located(&label.display().to_string(), 0, cause)))
}
