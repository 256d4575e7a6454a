//! One request over HTTP, tried again while it may yet succeed. Proxies and certificates are the system's.

use super::hub::{self, variable};
use crate::{Error, Progress, Result};
use std::io::Read;
use std::time::{Duration, SystemTime};
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

pub const DEFAULT_RETRIES: u32 = 7;

const FIRST_PAUSE: Duration = Duration::from_millis(250);

const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// If a server asks for a longer pause, xel stops and says when to resume.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

/// Why one attempt failed.
pub(super) enum Fault {
    Missing,
    /// Storage services also answer so for a file that they lack.
    Forbidden,
    /// With the pause that the server asks for.
    Passing(String, Option<Duration>),
    Lasting(String),
    Local(Error),
}

impl Fault {
    pub(super) fn passing(cause: impl ToString) -> Self {
        Self::Passing(cause.to_string(), None)
    }
}

pub struct Client<'a> {
    agent: Agent,
    /// The starts of some URLs, and the user's address for that server's operators.
    pub contact: Option<(Vec<String>, String)>,
    retries: u32,
    pub(super) progress: &'a Progress,
}

impl<'a> Client<'a> {
    /// It gives up on a file after `retries` further attempts that bring nothing new.
    pub fn new(retries: u32, progress: &'a Progress) -> Self {
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .http_status_as_error(false)
            .accept_encoding("identity")
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(300)));
        Self { agent: config.build().into(), retries, contact: None, progress }
    }

    /// `None` if the server has no such file; else its size, if the server tells. With `hides_missing`, 403 means that too.
    pub fn probe(&self, url: &str, hides_missing: bool) -> Result<Option<Option<u64>>> {
        let missing = |fault| if hides_missing && matches!(fault, Fault::Forbidden) { Fault::Missing } else { fault };
        self.persist(url, || {
            // Not every server answers HEAD, and only the body shows a page that poses as the file.
            let mut body = self.get(url, &[], LONGEST_PAUSE).map_err(|fault| (missing(fault), false))?.into_body();
            let (size, mut start) = (body.content_length(), Vec::new());
            let _ = body.as_reader().take(256).read_to_end(&mut start);
            refuse_web_page(&start).map(|()| size).map_err(|fault| (fault, false))
        })
    }

    /// A small file or page, or `None` if the server lacks it.
    pub fn text(&self, url: &str) -> Result<Option<String>> {
        let read = || self.get(url, &[], LONGEST_PAUSE)?.into_body().read_to_string().map_err(Fault::passing);
        self.persist(url, || read().map_err(|fault| (fault, false)))
    }

    /// A failed `attempt` also says whether it got further than any before.
    pub(super) fn persist<T>(
        &self,
        url: &str,
        mut attempt: impl FnMut() -> Result<T, (Fault, bool)>,
    ) -> Result<Option<T>> {
        let mut failures = 0;
        loop {
            let (cause, asked) = match attempt() {
                Ok(value) => return Ok(Some(value)),
                Err((Fault::Missing, _)) => return Ok(None),
                Err((Fault::Forbidden, _)) => return Err(failure(url, "the server answers 403 Forbidden")),
                Err((Fault::Local(error), _)) => return Err(error),
                Err((Fault::Passing(..), true)) => {
                    failures = 0;
                    continue;
                }
                Err((Fault::Passing(cause, Some(delay)), _)) if delay > MAX_RETRY_AFTER => {
                    let time = SystemTime::now() + delay.min(Duration::from_secs(u32::MAX.into()));
                    let advice = format!("resume with the same command after {}", httpdate::fmt_http_date(time));
                    return Err(failure(url, format!("{cause}, and asks for a pause: {advice}")));
                }
                Err((Fault::Passing(cause, asked), _)) if failures < self.retries => (cause, asked),
                Err((Fault::Passing(cause, _) | Fault::Lasting(cause), _)) => return Err(failure(url, cause)),
            };
            let pause = asked.unwrap_or((FIRST_PAUSE * 2_u32.pow(failures.min(16))).min(LONGEST_PAUSE));
            self.progress.notice(&format!("{}: {cause}; trying again in {pause:?}", without_password(url)));
            std::thread::sleep(pause);
            failures += 1;
        }
    }

    pub(super) fn get(
        &self,
        url: &str,
        headers: &[(&str, String)],
        patience: Duration,
    ) -> Result<Response<Body>, Fault> {
        let mut request = self.agent.get(url).config().proxy(proxy_for(url)?).timeout_recv_body(Some(patience)).build();
        let contact = self
            .contact
            .as_ref()
            .filter(|each| each.0.iter().any(|start| url.starts_with(start)))
            .map(|each| format!("; {}", each.1));
        let agent = format!("xel/{} (entity linker, set-up{})", env!("CARGO_PKG_VERSION"), contact.unwrap_or_default());
        request = request.header("user-agent", agent);
        if let Some(token) = hub::token_for(url) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = headers.iter().fold(request, |request, (name, value)| request.header(*name, value)).call();
        let response = response.map_err(|error| match error {
            ureq::Error::BadUri(_) | ureq::Error::Http(_) | ureq::Error::TooManyRedirects | ureq::Error::Rustls(_) => {
                Fault::Lasting(error.to_string().replace(url, &without_password(url)))
            }
            _ => Fault::passing(error),
        })?;
        let cause = format!("the server answers {}", response.status());
        match response.status().as_u16() {
            200 | 206 | 416 => Ok(response),
            401 if url.contains("/resolve/") => Err(Fault::Lasting(format!("{cause}; a private model needs HF_TOKEN"))),
            403 => Err(Fault::Forbidden),
            404 | 410 => Err(Fault::Missing),
            408 | 429 | 500.. => {
                Err(Fault::Passing(cause, header(&response, "retry-after").and_then(parse_retry_after)))
            }
            _ => Err(Fault::Lasting(cause)),
        }
    }
}

/// The header has a number of seconds or a date.
fn parse_retry_after(value: &str) -> Option<Duration> {
    let until_date =
        || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.trim().parse().ok().map(Duration::from_secs).or_else(until_date)
}

/// As curl chooses it: the variable of the URL's scheme goes before ALL_PROXY. One that is wrong is never bypassed.
fn proxy_for(url: &str) -> Result<Option<Proxy>, Fault> {
    let names = [if url.starts_with("https") { "https_proxy" } else { "http_proxy" }, "all_proxy"];
    let mut names = names.into_iter().flat_map(|name| [name.to_owned(), name.to_uppercase()]);
    // ureq applies NO_PROXY only to the proxy that it picks itself.
    let is_exempt = Proxy::try_from_env().zip(url.parse().ok()).is_some_and(|(any, uri)| any.is_no_proxy(&uri));
    let Some((address, name)) = names.find_map(|name| Some((variable(&name)?, name))).filter(|_| !is_exempt) else {
        return Ok(None);
    };
    Proxy::new(&address)
        .map(Some)
        .map_err(|_| Fault::Lasting(format!("{name} is no address of an HTTP or SOCKS proxy")))
}

pub fn failure(url: &str, cause: impl ToString) -> Error {
    Error::Download { url: without_password(url), cause: cause.to_string() }
}

/// A URL as a message may show it.
pub fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

pub(super) fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// Portals and maintenance pages answer 200, and often go away again.
pub(super) fn refuse_web_page(start: &[u8]) -> Result<(), Fault> {
    let start = String::from_utf8_lossy(&start[..start.len().min(256)]).to_lowercase();
    let is_page = start.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('<')
        && ["<!doctype html", "<html", "<head>", "<body"].iter().any(|tag| start.contains(tag));
    if is_page { Err(Fault::passing("the server sends an HTML page in place of the file")) } else { Ok(()) }
}
