//! The server's settings and limits.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use crate::engine::RequestOptions;

/// How many candidates a request gets unless it says otherwise.
pub const DEFAULT_TOP: usize = 10;

pub const MAX_BODY_BYTES: usize = 2 << 20;
/// A larger request waits for one of the workers for long requests.
pub const MAX_SHORT_REQUEST_BYTES: usize = 32 << 10;
/// A request that brings a whole table may be so many times as large, and counts as so many.
pub const TABLE_WEIGHT: u16 = 16;
/// Of the mentions or texts of a request.
pub const MAX_BATCH: usize = 1000;
pub const MAX_TOP: usize = 1000;
/// Of mentions times `top`, which bounds the size of a reply.
pub const MAX_CANDIDATES: usize = 100_000;

/// Settings of a [`Server`](super::Server). The default is safe for a home with private data.
#[derive(Clone)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct ServeOptions {
    /// The address to listen on; any but loopback needs a token, or must be public.
    #[cfg_attr(feature = "cli", arg(long, value_name = "IP", default_value_t = Self::default().host, value_parser = address))]
    pub host: IpAddr,
    /// The port; 0 takes a free one.
    #[cfg_attr(feature = "cli", arg(long, default_value_t = Self::default().port))]
    pub port: u16,
    /// The bearer token that requests must carry; other users can see an argument, so prefer the variable.
    #[cfg_attr(feature = "cli", arg(long, env = "XEL_TOKEN", hide_env_values = true))]
    pub token: Option<String>,
    /// Answer anyone who can reach the address, with no token.
    #[cfg_attr(feature = "cli", arg(long))]
    pub public: bool,
    /// A host name that the server is reached by, besides localhost; may be repeated.
    #[cfg_attr(feature = "cli", arg(long = "allow-host", value_name = "NAME"))]
    pub hosts: Vec<String>,
    /// An origin, such as `https://example.org`, whose pages may call the server; may be repeated, or *.
    #[cfg_attr(feature = "cli", arg(long = "allow-origin", value_name = "ORIGIN"))]
    pub origins: Vec<String>,
    /// How long a request may take, from its headers to its answer.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds))]
    pub timeout: Duration,
    /// How many requests may be under way; further ones get 503.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value = "256", value_parser = clap::value_parser!(u16).range(1..)))]
    pub max_requests: u16,
    /// What holds for a request that does not say otherwise.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub requests: RequestOptions,
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    if text == "localhost" { "127.0.0.1" } else { text }.parse().map_err(|_| "give an IP address, such as 0.0.0.0")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&value| value > 0.0 && value <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("give a number above 0, up to 86400")
}

impl Default for ServeOptions {
    fn default() -> Self {
        Self {
            host: Ipv4Addr::LOCALHOST.into(),
            port: 2222,
            token: None,
            public: false,
            hosts: Vec::new(),
            origins: Vec::new(),
            timeout: Duration::from_secs(30),
            max_requests: 256,
            requests: RequestOptions::default(),
        }
    }
}
