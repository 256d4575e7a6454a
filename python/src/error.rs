//! xel's errors as the exceptions of `xel/errors.py`.

use pyo3::{PyErr, import_exception};
use xel::Error;

import_exception!(xel.errors, XelError);
import_exception!(xel.errors, HomeError);
import_exception!(xel.errors, InputError);
import_exception!(xel.errors, LanguageError);

pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Home { .. } | Error::Damaged { .. } => HomeError::new_err(message),
        Error::MissingLanguage(_) | Error::MissingPack(_) => LanguageError::new_err(message),
        Error::Input { .. } | Error::Argument(_) | Error::Limit { .. } => InputError::new_err(message),
        _ => XelError::new_err(message),
    }
}
