//! Fetches one page, checking the address of each redirect before connecting to it.

use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Response, Url, redirect};

use super::MAX_BYTES;
use super::address::Site;
use crate::{Error, Result};

const MAX_REDIRECTS: usize = 8;

pub(super) struct Page {
    pub(super) url: Url,
    pub(super) is_html: bool,
    pub(super) body: String,
}

pub(super) async fn fetch(mut url: Url, approved: &Site) -> Result<Page> {
    for _ in 0..=MAX_REDIRECTS {
        let response = get(&url, approved).await?;
        let header = |name| {
            response
                .headers()
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        if let Some(location) = header(LOCATION).filter(|_| response.status().is_redirection()) {
            url = url.join(location).map_err(|cause| failed(&url, &cause))?;
            continue;
        }
        if !response.status().is_success() {
            return Err(Error::new(
                "page_failed",
                format!("{url} answered {}.", response.status()),
            ));
        }
        let kind = header(CONTENT_TYPE).unwrap_or("text/html").to_lowercase();
        if !["text/", "json", "xml", "yaml", "javascript"]
            .iter()
            .any(|text| kind.contains(text))
        {
            return Err(Error::new(
                "not_text",
                format!("{url} is {kind}, not text."),
            ));
        }
        let body = read(response).await.map_err(|cause| failed(&url, &cause))?;
        return Ok(Page {
            url,
            is_html: kind.contains("html"),
            body,
        });
    }
    Err(Error::new(
        "page_failed",
        format!("{url} redirects too many times."),
    ))
}

async fn get(url: &Url, approved: &Site) -> Result<Response> {
    let target = Site::of(url)?;
    let addresses = approved.resolve(&target).await?;
    let mut builder = belay_model::http_client()
        .redirect(redirect::Policy::none())
        .resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses);
    if target.is_plainly_private() {
        builder = builder.no_proxy();
    }
    let client = builder.build().map_err(|cause| failed(url, &cause))?;
    client
        .get(url.clone())
        .send()
        .await
        .map_err(|cause| failed(url, &cause))
}

async fn read(mut response: Response) -> reqwest::Result<String> {
    let mut body = Vec::new();
    while body.len() < MAX_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    body.truncate(MAX_BYTES);
    Ok(String::from_utf8_lossy(&body).into_owned())
}

fn failed(url: &Url, error: &dyn std::error::Error) -> Error {
    let mut cause = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    Error::new("page_failed", format!("Cannot read {url}: {cause}."))
}
