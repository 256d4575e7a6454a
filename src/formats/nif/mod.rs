//! NIF, the RDF form of annotated texts.

mod read;
mod write;

pub use read::{is_nif, read};
pub use write::{Annotation, Graph, HFTS, opening};

const NIF: &str = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#";
const ITSRDF: &str = "http://www.w3.org/2005/11/its/rdf#";
const PREFIXES: [(&str, &str); 4] =
    [("nif", NIF), ("itsrdf", ITSRDF), ("xsd", "http://www.w3.org/2001/XMLSchema#"), ("hfts", HFTS)];
