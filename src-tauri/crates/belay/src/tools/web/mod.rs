//! Reads a web page as text, once the user approves the address, within limits of size and time.

mod address;
mod browser;
mod fetch;

use std::path::Path;
use std::time::Duration;

use dom_smoothie::{Config, Readability, TextMode};
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use self::address::Site;
use super::{ToolContext, ToolOutput, parse};
use crate::wording::clip;
use crate::{Error, Result};

const MAX_BYTES: usize = 2 << 20;
const MAX_ELEMENTS: usize = 50_000;
const MAX_CHARS: usize = 24_000;
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A page with scripts and less text than this is taken to be an empty shell that they fill.
const SHELL_CHARS: usize = 200;

#[derive(Deserialize)]
struct Arguments {
    url: String,
}

pub(super) fn visit(arguments: &Value, context: &mut ToolContext<'_>) -> Result<ToolOutput> {
    let Arguments { url } = parse(arguments)?;
    let url: Url = url
        .parse()
        .map_err(|cause| Error::new("bad_address", format!("{url} is not an address: {cause}.")))?;
    let site = Site::of(&url)?;
    context.approve_visit(url.as_str())?;
    let browser = browser::PROGRAMS
        .iter()
        .find_map(|name| context.which(name));
    let reading =
        async { tokio::time::timeout(TIME_LIMIT, read(&url, &site, browser.as_deref())).await };
    let text = context.wait_for(reading)?.map_err(|_| {
        Error::new(
            "page_failed",
            format!("{url} took more than {} seconds.", TIME_LIMIT.as_secs()),
        )
    })??;
    let text = context.redactor().redact(&text);
    Ok(ToolOutput::new(
        clip(text.as_str(), MAX_CHARS),
        format!("Read {url}"),
    ))
}

async fn read(url: &Url, site: &Site, browser: Option<&Path>) -> Result<String> {
    let page = fetch::fetch(url.clone(), site).await?;
    if !page.is_html {
        return Ok(page.body);
    }
    let text = readable(&page.body, &page.url);
    if text.len() >= SHELL_CHARS || !page.body.to_lowercase().contains("<script") {
        return Ok(text);
    }
    let Some(browser) = browser else {
        return Ok(
            text + "\n\n[The page may need scripts, and no Chromium is installed to run them.]"
        );
    };
    Ok(match browser::render(browser, &page.url, site).await {
        Ok(html) if !html.is_empty() => readable(&html, &page.url),
        Ok(_) => text + "\n\n[The page needs scripts, and the browser gave nothing.]",
        Err(cause) => {
            format!("{text}\n\n[The page needs scripts, and the browser failed: {cause}.]")
        }
    })
}

fn readable(html: &str, url: &Url) -> String {
    let config = Config {
        text_mode: TextMode::Markdown,
        max_elements_to_parse: MAX_ELEMENTS,
        ..Config::default()
    };
    match Readability::new(html, Some(url.as_str()), Some(config)).and_then(|mut page| page.parse())
    {
        Ok(article) => format!("{}\n\n{}", article.title, article.text_content)
            .trim()
            .to_owned(),
        Err(cause) => format!("[No readable text: {cause}.]"),
    }
}
