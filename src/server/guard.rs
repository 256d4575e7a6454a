//! Who may ask: the Host header, the origin of a page, and the token.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    ACCEPT, AUTHORIZATION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::ServeOptions;
use super::refusal::{Refusal, Reply};
use crate::{Error, Result};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
                      base-uri 'none'; form-action 'none'";

pub struct Guard {
    token: Option<String>,
    is_on_loopback: bool,
    hosts: Vec<String>,
    origins: Vec<String>,
}

pub fn header(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The name or address in `host:port`, in lower case.
fn host_of(authority: &str) -> Option<String> {
    let authority = authority.parse::<Authority>().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).to_ascii_lowercase())
}

fn authority_of(origin: &str) -> Option<&str> {
    origin.strip_prefix("http://").or(origin.strip_prefix("https://"))
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Guard {
    pub fn new(options: &ServeOptions) -> Result<Self> {
        let (token, address) = (options.token.as_deref().map(str::trim), options.host);
        if token.is_some_and(|token| token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::Argument("the token is empty or has blanks; use ASCII letters and digits".to_owned()));
        }
        if !address.is_loopback() && token.is_none() && !options.public {
            return Err(Error::Argument(format!(
                "on {address}, others could read this home; set XEL_TOKEN, or give `public` if anyone may"
            )));
        }
        let host = |given: &String| {
            host_of(given)
                .ok_or_else(|| Error::Argument(format!("{given:?} is no host name; give one like example.org")))
        };
        let origin = |given: &String| {
            let origin = given.trim_end_matches('/').to_ascii_lowercase();
            let is_valid = origin == "*" || authority_of(&origin).and_then(host_of).is_some();
            let fault = || Error::Argument(format!("{given:?} is no origin; give one like https://example.org"));
            is_valid.then_some(origin).ok_or_else(fault)
        };
        Ok(Self {
            token: token.map(str::to_owned),
            is_on_loopback: address.is_loopback(),
            hosts: options.hosts.iter().map(host).collect::<Result<_>>()?,
            origins: options.origins.iter().map(origin).collect::<Result<_>>()?,
        })
    }

    pub fn cors(guard: &Arc<Self>) -> CorsLayer {
        let guard = Arc::clone(guard);
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| guard.admits(origin.to_str().unwrap_or_default())))
            .allow_methods([Method::GET, Method::POST])
            .allow_headers([ACCEPT, AUTHORIZATION, CONTENT_TYPE])
    }

    fn admits(&self, origin: &str) -> bool {
        self.origins.iter().any(|named| named == "*" || named == origin)
            || authority_of(origin).and_then(host_of).is_some_and(|host| is_loopback(&host))
    }

    /// Someone else's name can be made to lead here. An address cannot.
    fn answers_to(&self, host: &str) -> bool {
        is_loopback(host)
            || self.hosts.iter().any(|named| named == host)
            || (!self.is_on_loopback && host.parse::<IpAddr>().is_ok())
    }
}

pub async fn check_sender(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Reply {
    let (host, origin) = (header(request.headers(), HOST), header(request.headers(), ORIGIN));
    if !host_of(host).is_some_and(|host| guard.answers_to(&host)) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "the server does not go by this Host; its owner can add it with `xel serve --allow-host`",
        ));
    }
    if request.headers().contains_key(ORIGIN) && authority_of(origin) != Some(host) && !guard.admits(origin) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "pages of this origin may not call; its owner can allow it with `xel serve --allow-origin`",
        ));
    }
    let mut response = next.run(request).await;
    let safeguards =
        [(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "same-origin")];
    response.headers_mut().extend(safeguards.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Ok(response)
}

pub async fn check_token(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Reply {
    let (scheme, given) = header(request.headers(), AUTHORIZATION).split_once(' ').unwrap_or_default();
    let is_given = |token: &String| {
        scheme.eq_ignore_ascii_case("bearer") && token.as_bytes().ct_eq(given.trim().as_bytes()).into()
    };
    if !guard.token.as_ref().is_none_or(is_given) {
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, "send the server's token as Authorization: Bearer TOKEN"));
    }
    Ok(next.run(request).await)
}
