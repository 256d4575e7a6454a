//! From nothing to a working home: downloading the public data, and building from it.

mod builder;
mod estimate;
mod options;
mod plan;
mod sources;
mod wikimedia;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;

use serde::Serialize;

use super::archive;
use crate::engine::Info;
use crate::files::download::{self, Client};
use crate::home::{Home, Publisher};
use crate::text::Language;
use crate::{Error, Progress, Result};

use builder::Builder;
use options::{LATEST_RELEASE, WIKIMEDIA};
use plan::{Planner, megabytes};
use sources::Role;
use wikimedia::{DumpFinder, Listing};

pub use estimate::Estimate;
pub use options::SetupOptions;
pub use plan::PlannedFile;

/// The outcome of [`setup`].
#[derive(Clone, Serialize)]
pub struct SetupReport {
    /// The files that were found.
    pub files: Vec<PlannedFile>,
    /// Those that the servers lack, and that the home can do without.
    pub missing: Vec<String>,
    /// About how much more of the disk the downloads and the new parts need.
    pub disk_bytes: u64,
    /// That, with the download, the memory and the time.
    pub estimate: Estimate,
    /// What the home now holds, or `None` after a dry run.
    pub home: Option<Info>,
}

/// Downloads Wikipedia or DBpedia and word vectors, and builds `home` from them, or installs an archive. Run again, it goes on where it stopped.
pub fn setup(home: &Path, options: &SetupOptions, progress: &Progress) -> Result<SetupReport> {
    options.check()?;
    Publisher::check(home)?;
    let downloads = options.downloads.clone().unwrap_or(home.join("downloads"));
    let mut client = Client::new(options.retries.unwrap_or(download::DEFAULT_RETRIES), progress);
    if let Some(from) = &options.from {
        return from_archive(home, from, options, (&client, &downloads), progress);
    }
    let before = Home::exists(home).then(|| Info::of(&Home::open(home)?)).transpose()?;
    let built_from = before.iter().flat_map(|info| &info.index).flat_map(|index| &index.sources);
    if let Some(own) = built_from.clone().find(|source| !sources::is_dump_name(source) && !options.replace_index) {
        let cause = format!("its index was built from {own}, which a set-up would lose");
        return Err(Error::home(home, cause, "choose another `home`, or add `replace_index`"));
    }
    // What an earlier set-up added stays.
    let has = |names: [&str; 2]| built_from.clone().any(|source| names.iter().any(|name| source.starts_with(name)));
    let has_page_links =
        has(["page_links", "wikilinks"]) || built_from.clone().any(|source| source.contains("-pagelinks.sql"));
    let has_anchors = has(["anchor_text", "anchor-text"]);
    let index = before.as_ref().and_then(|info| info.index.as_ref()).filter(|_| options.release.is_none());
    let inherited_release = index.map(|index| sources::find_release(home, index)).transpose()?.flatten();
    let adds_dumps = (options.page_links && !has_page_links)
        || (options.anchors && !has_anchors)
        || (options.no_anchors && has_anchors);
    let is_wikipedia = built_from.clone().any(|source| wikimedia::parse_table_name(source).is_some());
    let options = &SetupOptions {
        page_links: options.page_links || has_page_links,
        anchors: options.anchors || (has_anchors && !is_wikipedia),
        release: options.release.clone().or(inherited_release.clone()).or(Some(LATEST_RELEASE.to_owned())),
        ..options.clone()
    };
    // Such a home is built again only if that adds a file and loses none.
    let may_keep_index = inherited_release.is_some() && options.wikipedia().is_some() && !adds_dumps;
    let kept_sources: Vec<&str> =
        built_from.filter(|_| may_keep_index).filter_map(|source| source.split(' ').next()).collect();
    let foreign = |all: &mut dyn Iterator<Item = Language>| {
        Vec::from_iter(all.filter(|&language| language != Language::ENGLISH).collect::<BTreeSet<_>>())
    };
    let languages = foreign(&mut options.languages.iter().copied());
    let packs = before.iter().flat_map(|info| &info.languages).map(|pack| pack.language);
    let labels = before
        .iter()
        .flat_map(|info| &info.index)
        .filter(|_| !options.replace_index)
        .flat_map(|index| index.label_languages.keys().copied());
    let labelled = foreign(&mut packs.chain(labels).chain(languages.iter().copied()).map(sources::published_code));

    // Each of these Wikipedias is taken at the date of the home's tables, or else at its newest.
    let named =
        languages.iter().copied().chain(before.iter().flat_map(|info| &info.languages).map(|pack| pack.language));
    let mut wikis: BTreeMap<Language, Option<String>> =
        named.map(|code| (sources::published_code(code), None)).collect();
    let built_tables =
        index.iter().flat_map(|index| &index.sources).filter_map(|name| wikimedia::parse_table_name(name));
    wikis.extend(built_tables.map(|(language, date)| (language, Some(date.to_owned()))));
    wikis.insert(Language::ENGLISH, options.wikipedia().flatten());
    let roots = wikis.keys().map(|language| options.mirrored(&format!("{WIKIMEDIA}/{}/", language.to_wiki_name())));
    client.contact = options.contact.clone().map(|address| (roots.collect(), address));
    let mut missing = Vec::new();
    let tables = match list_tables(
        &DumpFinder { options, client: &client, downloads: &downloads },
        wikis,
        &mut missing,
        progress,
    ) {
        Err(error @ (Error::Download { .. } | Error::MissingContact)) if may_keep_index => {
            progress.notice(&format!("warning: the index stays as it is, without new aliases: {error}"));
            Vec::new()
        }
        tables => tables?,
    };
    let has_no_dumps = may_keep_index && tables.is_empty();
    let mut sources = sources::all(options, &languages, &labelled, tables);
    sources.retain(|source| !has_no_dumps || source.role != Role::Dump);
    let (mut files, absent) = Planner { options, downloads: &downloads, client: &client, progress }.plan(&sources)?;
    missing.extend(absent);
    drop_unusable_dumps(&mut files, &mut missing, &kept_sources, progress);

    let builder = Builder { home, options, files: &files, labelled: &labelled, progress };
    let estimate = Estimate::new(&files, |role| !builder.is_built(role, before.as_ref()));
    announce(&files, &missing, &estimate, progress);
    estimate.check_disk(home, &downloads)?;
    if options.dry_run {
        return Ok(SetupReport { files, missing, disk_bytes: estimate.disk_bytes, estimate, home: None });
    }

    // This marks the folder as a home, before the downloads make it look like someone else's.
    drop(Publisher::begin(home, progress)?);
    let _lock = lock(&downloads)?;

    let mut fetched_again = BTreeSet::new();
    loop {
        let unavailable = Builder { home, options, files: &files, labelled: &labelled, progress }.fetch(&client)?;
        files.retain(|file| !unavailable.contains(&file.source));
        missing.extend(unavailable);
        drop_unusable_dumps(&mut files, &mut missing, &kept_sources, progress);
        let builder = Builder { home, options, files: &files, labelled: &labelled, progress };
        let Err(error) = builder.build(&languages) else { break };
        // Only Wikimedia gives checksums, so other damage shows only when a file is unpacked or parsed.
        let is_blamed = |file: &&PlannedFile| matches!(&error, Error::Input { path, .. } if *path == file.path);
        let Some(damaged) = files.iter().filter(|file| file.url.is_some()).find(is_blamed) else { return Err(error) };
        fs::remove_file(&damaged.path).map_err(Error::io("remove", &damaged.path))?;
        if !fetched_again.insert(damaged.path.clone()) {
            return Err(error);
        }
        progress.notice(&format!("fetching a file again: {error}"));
    }
    if options.wikipedia().is_some() && !missing.is_empty() {
        progress.notice(&format!(
            "warning: the home lacks {} optional files; run the same command later to add them",
            missing.len()
        ));
    }
    let info = Info::of(&Home::open(home)?)?;
    for language in languages {
        let has_vectors = info.languages.iter().any(|pack| pack.language == language && pack.vector_words > 0);
        let labels =
            info.index.as_ref().and_then(|index| index.label_languages.get(&sources::published_code(language)));
        let lack = match (has_vectors, labels.is_some_and(|&count| count > 0)) {
            (true, true) => continue,
            (true, false) => "no labels, so its names are found by translation alone",
            (false, true) => "no aligned vectors, so its names are found by its labels and the name model",
            (false, false) => {
                "no labels and no aligned vectors, so only the name model finds its names; check the code"
            }
        };
        progress.notice(&format!("warning: '{language}' has {lack}"));
    }
    Ok(SetupReport { home: Some(info), files, missing, disk_bytes: estimate.disk_bytes, estimate })
}

/// The tables of `wikis`, each with its date or `None` for the newest. Only the English ones are required.
fn list_tables(
    finder: &DumpFinder,
    mut wikis: BTreeMap<Language, Option<String>>,
    missing: &mut Vec<String>,
    progress: &Progress,
) -> Result<Vec<(String, Listing)>> {
    let Some(date) = finder.options.wikipedia() else { return Ok(Vec::new()) };
    (!finder.options.lacks_contact()).ok_or(Error::MissingContact)?;
    wikis.remove(&Language::ENGLISH);
    let mut tables = finder.find_tables(Language::ENGLISH, date)?;
    for (language, date) in wikis {
        let newest = |error| if date.is_some() { finder.find_tables(language, None) } else { Err(error) };
        match finder.find_tables(language, date.clone()).or_else(newest) {
            Err(Error::Download { url, cause }) => {
                progress.notice(&format!("warning: '{language}' gets no aliases: {cause}"));
                missing.push(url);
            }
            found => tables.extend(found?),
        }
    }
    Ok(tables)
}

/// Drops DBpedia's details if no file tells which pages they are about. If the index may stay, and has the
/// `kept_sources`, drops all dumps unless they have those and more.
fn drop_unusable_dumps(
    files: &mut Vec<PlannedFile>,
    missing: &mut Vec<String>,
    kept_sources: &[&str],
    progress: &Progress,
) {
    if !files.iter().any(|file| sources::has_identities(file.get_name())) {
        missing.extend(files.extract_if(.., |file| file.is_detail).map(|file| file.source));
    }
    // A newer dump of a table stands for the older one.
    let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let planned: BTreeSet<String> =
        files.iter().filter(|file| file.role == Role::Dump).map(|file| without_digits(file.get_name())).collect();
    let kept: BTreeSet<String> = kept_sources.iter().map(|name| without_digits(name)).collect();
    let adds_files = !planned.is_subset(&kept);
    if adds_files && !planned.is_superset(&kept) {
        progress.notice("warning: the index stays as it is, since some of its files cannot be had now");
    }
    files.retain(|file| file.role != Role::Dump || (adds_files && planned.is_superset(&kept)));
}

fn from_archive(
    home: &Path,
    from: &str,
    options: &SetupOptions,
    (client, downloads): (&Client, &Path),
    progress: &Progress,
) -> Result<SetupReport> {
    if Home::exists(home) && !options.replace_index {
        return Err(Error::home(
            home,
            "the archive would replace all of this home",
            "choose another `home`, or add `replace_index`",
        ));
    }
    if from.starts_with("http://") || from.starts_with("https://") {
        drop(Publisher::begin(home, progress)?);
        let (_lock, path) = (
            lock(downloads)?,
            downloads.join(format!("archive-{:016x}.tar", xxhash_rust::xxh3::xxh3_64(from.as_bytes()))),
        );
        if !path.is_file() && !client.fetch(from, &path, download::Enough::All)? {
            return Err(download::failure(from, "there is no such file (404)"));
        }
        let installed = archive::install(home, &path, progress);
        // After a full disk it is worth keeping, and after damage it is not.
        if !matches!(installed, Err(Error::Io { .. })) {
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        installed?;
    } else {
        archive::install(home, Path::new(from), progress)?;
    }
    let info = Info::of(&Home::open(home)?)?;
    Ok(SetupReport {
        files: Vec::new(),
        missing: Vec::new(),
        estimate: Estimate::default(),
        disk_bytes: info.bytes,
        home: Some(info),
    })
}

fn announce(files: &[PlannedFile], missing: &[String], estimate: &Estimate, progress: &Progress) {
    for PlannedFile { source, bytes, licence, present, .. } in files {
        let size = bytes.map_or("size unknown".to_owned(), megabytes);
        let name = source.rsplit('/').next().unwrap_or(source);
        progress.notice(&format!("{size:>12}  {name:36}  {licence}{}", if *present { "; already here" } else { "" }));
    }
    missing.iter().for_each(|url| progress.notice(&format!("warning: {url} is not available; going on without it")));
    estimate.describe().iter().for_each(|line| progress.notice(line));
}

/// Two set-ups must not append to one file.
fn lock(downloads: &Path) -> Result<File> {
    let path = downloads.join("setup.lock");
    let file = fs::create_dir_all(downloads).and_then(|()| File::create(&path)).map_err(Error::io("create", &path))?;
    file.try_lock().map_err(|_| Error::home(downloads, "another set-up is using this folder", "wait for it to end"))?;
    Ok(file)
}
