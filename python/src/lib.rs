//! The extension module of the Python package. It only carries values across; `emplace/_native.pyi` has its types.

mod data;

use std::alloc::System;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use emplace::embed::{self, Allocator, Fact, Facts, Failure, GoOn, Keywords};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use pyo3::{IntoPyObjectExt, create_exception};

use data::Data;

/// Counts what is allocated, so that the command's workers can keep `--memory-limit`.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator::new(System, usize::MAX);

create_exception!(
    emplace,
    InputError,
    PyValueError,
    "The input is bad. Each line names a place and a cause."
);
create_exception!(emplace, InternalError, PyRuntimeError, "The solver itself has failed.");

/// Runs `work` with the GIL released, taking it back now and then to let signal handlers run and raise.
fn unlocked<T: Send>(py: Python, work: impl FnOnce(GoOn) -> Result<T, Failure> + Send) -> PyResult<T> {
    let mut raised = Ok(());
    let result = py.detach(|| {
        work(&mut || {
            raised = Python::attach(|py| py.check_signals());
            raised.is_ok()
        })
    });
    raised.and(result.map_err(exception))
}

fn exception(failure: Failure) -> PyErr {
    match failure {
        Failure::Input(message) => InputError::new_err(message),
        Failure::System(message) => PyOSError::new_err(message),
        Failure::Panic(_) | Failure::Dropped => InternalError::new_err(failure.to_string()),
    }
}

fn object(py: Python, fact: Fact) -> PyResult<Py<PyAny>> {
    match fact {
        Fact::Unknown => Ok(py.None()),
        Fact::Number(number) => number.into_py_any(py),
        Fact::Text(text) => text.into_py_any(py),
        Fact::List(texts) => texts.into_py_any(py),
    }
}

fn dictionary(py: Python<'_>, facts: Facts) -> PyResult<Bound<'_, PyDict>> {
    let dictionary = PyDict::new(py);
    facts.into_iter().try_for_each(|(name, fact)| dictionary.set_item(name, object(py, fact)?))?;
    Ok(dictionary)
}

fn dictionaries(py: Python<'_>, all: Vec<Facts>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    all.into_iter().map(|facts| dictionary(py, facts)).collect()
}

/// Numbers as NumPy reads them from a buffer.
fn packed<'py, T: Copy, const SIZE: usize>(
    py: Python<'py>,
    numbers: Vec<T>,
    bytes: fn(T) -> [u8; SIZE],
) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, numbers.len() * SIZE, |out| {
        out.as_chunks_mut().0.iter_mut().zip(numbers).for_each(|(out, number)| *out = bytes(number));
        Ok(())
    })
}

#[pyclass(frozen)]
struct Options(emplace::Options);

#[pymethods]
impl Options {
    #[new]
    fn new(engine: &str, time_limit: f64, jobs: Option<i64>, alternatives: i64) -> PyResult<Self> {
        embed::options(engine, time_limit, jobs, alternatives).map(Self).map_err(exception)
    }
}

#[pyclass(frozen)]
struct Posed(embed::Posed);

#[pymethods]
impl Posed {
    #[new]
    fn new(
        py: Python,
        path: Option<PathBuf>,
        keys: &Bound<PyDict>,
        data: HashMap<String, PyRef<Data>>,
    ) -> PyResult<Self> {
        let data = data.into_iter().map(|(label, data)| (label, data.0.clone())).collect();
        let keywords = Keywords::new(data::entries(keys)?, data);
        unlocked(py, |go_on| embed::Posed::read(path, keywords, go_on)).map(Self)
    }

    fn has_periods(&self) -> bool {
        self.0.has_periods()
    }

    fn is_sweep(&self) -> bool {
        self.0.is_sweep()
    }

    fn demand_gives_sites(&self) -> bool {
        self.0.demand_gives_sites
    }

    fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    fn solve(&self, py: Python, options: &Options, regret: bool) -> PyResult<Solved> {
        unlocked(py, |go_on| self.0.solve(&options.0, regret, go_on)).map(Solved)
    }

    fn verify<'py>(&self, py: Python<'py>, certificate: PathBuf) -> PyResult<Bound<'py, PyDict>> {
        dictionary(py, unlocked(py, |go_on| self.0.verify(certificate, go_on))?)
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        new: Vec<String>,
        closed: Vec<String>,
        against: Option<Vec<String>>,
        options: &Options,
        reports: bool,
    ) -> PyResult<(Vec<Bound<'py, PyDict>>, Solved)> {
        let [new, closed] = [&new, &closed].map(|ids| ids.iter().map(String::as_str).collect::<Vec<_>>());
        let against = against.as_ref().map(|ids| ids.iter().map(String::as_str).collect::<Vec<_>>());
        let (facts, solved) = unlocked(py, |go_on| {
            self.0.score(&new, &closed, against.as_deref(), (&options.0, reports), go_on)
        })?;
        Ok((dictionaries(py, facts)?, Solved(solved)))
    }

    fn trips(&self, py: Python, options: &Options) -> PyResult<Py<PyAny>> {
        let trips = unlocked(py, |go_on| self.0.trips(&options.0, go_on))?;
        let sites = (trips.site_ids, packed(py, trips.sites, u32::to_ne_bytes)?);
        let points = (trips.point_ids, packed(py, trips.points, u32::to_ne_bytes)?);
        (sites, points, packed(py, trips.distances, f64::to_ne_bytes)?).into_py_any(py)
    }
}

#[pyclass(frozen)]
struct Solved(embed::Solved);

#[pymethods]
impl Solved {
    fn answers<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        dictionaries(py, self.0.answers())
    }

    fn table<'py>(&self, py: Python<'py>, name: String) -> PyResult<Bound<'py, PyDict>> {
        let table = PyDict::new(py);
        for (name, facts) in unlocked(py, |go_on| self.0.table(name, go_on))? {
            table.set_item(
                name,
                facts.into_iter().map(|fact| object(py, fact)).collect::<PyResult<Vec<_>>>()?,
            )?;
        }
        Ok(table)
    }

    fn view(&self, py: Python, step: usize) -> PyResult<(String, Option<String>)> {
        unlocked(py, |go_on| self.0.view(step, go_on))
    }

    fn write(
        &self,
        py: Python,
        folder: PathBuf,
        svg: bool,
        geojson: bool,
        certificate: bool,
        geopackage: bool,
    ) -> PyResult<Vec<String>> {
        unlocked(py, |go_on| self.0.write(&folder, [svg, geojson, certificate, geopackage], go_on))
    }
}

#[pyfunction]
fn run_command(py: Python, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| embed::run_command(launcher, arguments, &ALLOCATOR))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("InputError", module.py().get_type::<InputError>())?;
    module.add("InternalError", module.py().get_type::<InternalError>())?;
    module.add_class::<Data>()?;
    module.add_class::<Options>()?;
    module.add_class::<Posed>()?;
    module.add_class::<Solved>()?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
