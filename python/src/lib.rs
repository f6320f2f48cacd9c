//! The native part of the Python package. Everything crosses as JSON; `polya/` gives it types.

mod batch;
mod bridge;
mod call;
mod soar;

use pyo3::prelude::*;

#[pymodule]
#[pyo3(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(call::call, module)?)?;
    module.add_function(wrap_pyfunction!(batch::work, module)?)?;
    module.add_function(wrap_pyfunction!(batch::run_job, module)?)?;
    module.add_class::<batch::Batch>()?;
    module.add_class::<soar::Agent>()
}
