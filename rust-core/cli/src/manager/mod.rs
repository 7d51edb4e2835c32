//! Finds the active ResourceManager, and reads from it or from another of Hadoop's web servers.

mod kerberos;
mod trust;

use std::env;
use std::error::Error;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde::de::DeserializeOwned;
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use self::trust::Trust;
use crate::site::{Reader, Site};

const ENDPOINT: &str = "/frugal/v1";
const CONNECT_WITHIN: Duration = Duration::from_secs(5);
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
const LONGEST_ANSWER_BYTES: u64 = 256 << 20;
const MOST_REDIRECTS: usize = 3;

#[derive(Args)]
pub struct Manager {
    /// The ResourceManager's web address [default: from the files in HADOOP_CONF_DIR]
    #[arg(long, value_name = "URL", value_parser = origin)]
    rm: Option<String>,
}

impl Manager {
    /// Reads one of Frugal's reports.
    pub fn get<T: DeserializeOwned>(&self, resource: &str) -> Result<T, Box<dyn Error>> {
        let absent = "runs another scheduler, or another version of Frugal";
        let answer = self.server(None)?.ask(&format!("{ENDPOINT}/{resource}"), absent, text)?;
        let report = serde_json::from_str(&answer);
        Ok(report.map_err(|it| format!("the answer is not Frugal's report: {it}"))?)
    }

    pub fn is_named(&self) -> bool {
        self.rm.is_some()
    }

    /// The one that is named, or else those of `conf`, or else of HADOOP_CONF_DIR.
    pub fn server(&self, conf: Option<&Path>) -> Result<Server, Box<dyn Error>> {
        let conf = conf.map_or_else(conf_dir, |it| Ok(it.into()));
        let origins = match &self.rm {
            Some(origin) => vec![origin.clone()],
            None => origins(&Site::read(&conf.clone()?, Reader::Node)?)?,
        };
        Ok(Server::new("ResourceManager", origins, conf.ok().as_deref(), ANSWER_WITHIN))
    }
}

/// One of Hadoop's web servers, at any of its addresses.
pub struct Server {
    name: &'static str,
    origins: Vec<String>,
    client: Client,
}

impl Server {
    /// The folder `conf` may say which certificates to trust. Each answer must end `within` that time.
    pub fn new(
        name: &'static str,
        origins: Vec<String>,
        conf: Option<&Path>,
        within: Duration,
    ) -> Self {
        let trust = match origins.iter().any(|origin| origin.starts_with("https:")) {
            true => Trust::gather(conf),
            false => Trust::default(),
        };
        Self { name, origins, client: Client::new(trust, within) }
    }

    pub fn text(&self, path: &str) -> Result<String, String> {
        self.ask(path, &format!("has no {path}"), text)
    }

    /// An answer of any length.
    pub fn stream(&self, path: &str) -> Result<impl Read + use<>, String> {
        self.ask(path, &format!("has no {path}"), |body| Ok(body.into_reader()))
    }

    /// Asks each address in turn. The error says what each did, which is `absent` for a 404.
    fn ask<T>(
        &self,
        path: &str,
        absent: &str,
        read: fn(Body) -> Result<T, String>,
    ) -> Result<T, String> {
        let mut failures = Vec::new();
        for origin in &self.origins {
            let response = self.client.fetch(origin.clone(), path);
            match response.and_then(|it| body(it, absent)).and_then(read) {
                Ok(answer) => return Ok(answer),
                Err(what) => failures.push(format!("the {} at {origin} {what}", self.name)),
            }
        }
        Err(failures.join("; "))
    }
}

/// The scheme, host and port of what a user types, or copies from a browser.
pub fn origin(address: &str) -> Result<String, String> {
    let wrong = || format!("{address:?} is not an address such as http://master:8088");
    let uri: Uri = address.trim().parse().map_err(|_| wrong())?;
    match (uri.scheme_str().unwrap_or("http"), uri.authority()) {
        (scheme @ ("http" | "https"), Some(host)) => Ok(format!("{scheme}://{host}")),
        _ => Err(wrong()),
    }
}

pub fn conf_dir() -> Result<PathBuf, &'static str> {
    let folder = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    folder("HADOOP_CONF_DIR")
        .or_else(|| Some(folder("HADOOP_HOME")?.join("etc/hadoop")))
        .ok_or("which ResourceManager? Set HADOOP_CONF_DIR, or give --rm URL")
}

fn origins(site: &Site) -> Result<Vec<String>, String> {
    let get = |key: &str| site.get(&format!("yarn.resourcemanager.{key}"));
    let (scheme, address, port) = match site.get("yarn.http.policy").as_deref() {
        Some("HTTPS_ONLY") => ("https", "webapp.https.address", 8090),
        _ => ("http", "webapp.address", 8088),
    };
    let suffixes = match site.list("yarn.resourcemanager.ha.rm-ids") {
        ids if !ids.is_empty() && site.is_on("yarn.resourcemanager.ha.enabled") => {
            ids.iter().map(|id| format!(".{id}")).collect()
        }
        _ => vec![String::new()],
    };
    let origins = suffixes.iter().map(|suffix| {
        let address = get(&format!("{address}{suffix}")).unwrap_or_else(|| {
            let host = get(&format!("hostname{suffix}"));
            format!("{}:{port}", host.as_deref().unwrap_or("0.0.0.0"))
        });
        origin(&format!("{scheme}://{}", String::from_iter(address.split_whitespace())))
    });
    origins.collect()
}

/// Each of its errors continues a sentence about the server.
struct Client {
    agent: Agent,
    trust: Trust,
}

impl Client {
    /// Like Hadoop's own commands, it ignores the environment's proxy.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds on a small board"
    )]
    fn new(trust: Trust, within: Duration) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(trust.roots())
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .proxy(None)
            // The REST APIs can also answer in XML.
            .accept("application/json, */*;q=0.5")
            .tls_config(tls.build())
            .http_status_as_error(false)
            // A standby redirects, but a Kerberos token is good for one host only.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_WITHIN))
            .timeout_global(Some(within));
        Self { agent: config.build().into(), trust }
    }

    fn fetch(&self, mut at: String, path: &str) -> Result<Response<Body>, String> {
        for _ in 0..=MOST_REDIRECTS {
            let response = self.log_in(&format!("{at}{path}"))?;
            let location = response.headers().get(header::LOCATION);
            let Some(location) = location.filter(|_| response.status().is_redirection()) else {
                return Ok(response);
            };
            let next = origin(location.to_str().unwrap_or_default());
            let next = next.map_err(|_| "is a standby, and knows of no active one")?;
            if at.starts_with("https:") && !next.starts_with("https:") {
                return Err(format!("redirects to {next}, which is not encrypted"));
            }
            at = next;
        }
        Err("keeps redirecting, so none seems to be active".into())
    }

    /// Asks under the caller's name, and again with a Kerberos token if that is wanted.
    fn log_in(&self, url: &str) -> Result<Response<Body>, String> {
        // Hadoop's simple login takes the caller's word for who it is.
        let user = env::var("HADOOP_USER_NAME").or_else(|_| env::var("USER"));
        let named = self.agent.get(url).query_pairs(user.map(|user| ("user.name", user)));
        let response = named.call().map_err(|error| self.explain(&error))?;
        let mut schemes = response.headers().get_all(header::WWW_AUTHENTICATE).iter();
        let negotiates = schemes.any(|it| it.as_bytes().starts_with(b"Negotiate"));
        if response.status() != StatusCode::UNAUTHORIZED || !negotiates {
            return Ok(response);
        }
        let request = self.agent.get(url);
        let token = kerberos::token(request.uri_ref().and_then(Uri::host).unwrap_or_default());
        let token = token.map_err(|why| format!("wants a Kerberos login, but {why}"))?;
        let request = request.header(header::AUTHORIZATION, format!("Negotiate {token}"));
        let response = request.call().map_err(|error| self.explain(&error))?;
        match response.status() {
            StatusCode::UNAUTHORIZED => Err("refused your Kerberos ticket".into()),
            _ => Ok(response),
        }
    }

    fn explain(&self, error: &ureq::Error) -> String {
        let cause = match error {
            ureq::Error::Io(error) => error.get_ref().and_then(|it| it.downcast_ref()),
            _ => None,
        };
        match cause {
            Some(rustls::Error::InvalidCertificate(fault)) => self.trust.explain(fault),
            _ => format!("does not answer ({error})"),
        }
    }
}

fn body(response: Response<Body>, absent: &str) -> Result<Body, String> {
    match response.status().as_u16() {
        200 => Ok(response.into_body()),
        404 => Err(absent.into()),
        401 => Err("wants a login. Name yourself in HADOOP_USER_NAME".into()),
        status => Err(format!("answered {status}: {:.200}", text(response.into_body())?.trim())),
    }
}

fn text(body: Body) -> Result<String, String> {
    let text =
        body.into_with_config().limit(LONGEST_ANSWER_BYTES).lossy_utf8(true).read_to_string();
    text.map_err(|error| format!("broke off its answer ({error})"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    fn file(properties: &[(&str, &str)], more: &str) -> String {
        let properties = properties.iter().map(|(key, value)| {
            let key = key.replace("rm.", "yarn.resourcemanager.");
            format!("<property><name> {key} </name><value>{value}</value></property>\r\n")
        });
        let xi = r#"xmlns:xi="http://www.w3.org/2001/XInclude""#;
        let properties: String = properties.collect();
        format!("\u{feff}<configuration {xi}>{properties}{more}</configuration>")
    }

    fn found(files: &[(&str, String)]) -> Result<Vec<String>, String> {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        origins(&Site::read(folder.path(), Reader::Node).map_err(|it| it.to_string())?)
    }

    #[test]
    fn a_host_name_is_enough() {
        let site = file(&[("rm.hostname", "\n master ")], "");
        assert_eq!(found(&[("yarn-site.xml", site)]).unwrap(), ["http://master:8088"]);
    }

    #[test]
    fn both_managers_of_a_pair_are_found_with_their_scheme() {
        let settings = [
            ("yarn.http.policy", "HTTPS_ONLY"),
            ("rm.ha.enabled", "TRUE"),
            ("rm.ha.rm-ids", "a, b"),
            ("rm.hostname.a", "one"),
            ("rm.webapp.https.address.b", "two:443"),
        ];
        let origins = found(&[("yarn-site.xml", file(&settings, ""))]).unwrap();
        assert_eq!(origins, ["https://one:8090", "https://two:443"]);
    }

    #[test]
    fn includes_variables_and_final_values_count() {
        let fixed = r#"<property name="master" value="fixed" final="true"/>"#;
        let includes = r#"<xi:include href="more.xml"/>
            <xi:include href="absent.xml"><xi:fallback/></xi:include>"#;
        let address = [("rm.webapp.address", "${master}:${env.FRUGAL_UNSET:-81}")];
        let origins = found(&[
            ("core-site.xml", file(&[], fixed)),
            ("yarn-site.xml", file(&[("master", "overruled")], includes)),
            ("more.xml", file(&address, "")),
        ]);
        assert_eq!(origins.unwrap(), ["http://fixed:81"]);
    }

    #[test]
    fn a_broken_configuration_is_named() {
        for (site, cause) in [
            (file(&[], "<property>"), "yarn-site.xml:1: It is not well-formed"),
            (file(&[], r#"<xi:include href="yarn-site.xml"/>"#), "includes itself"),
            (file(&[], r#"<xi:include href="absent.xml"/>"#), "absent.xml, which is absent"),
            (file(&[("rm.hostname", "${ab}")], ""), "${ab}:8088\" is not an address"),
        ] {
            let error = found(&[("yarn-site.xml", site)]).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn an_address_may_be_bare_or_copied_from_a_browser() {
        for typed in ["master:8088", " http://master:8088/cluster/nodes"] {
            assert_eq!(origin(typed).unwrap(), "http://master:8088");
        }
        assert!(origin("ftp://master").is_err());
    }
}
