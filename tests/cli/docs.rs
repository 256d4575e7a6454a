//! The docs' `console` examples give what they show, their links lead somewhere, and each command has an example.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Run, Scratch, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let all = docs
        .filter(|path| path.extension().unwrap() == "md")
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| repository(name).into()));
    all.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn console_examples_give_what_they_show() {
    let mut count = 0;
    for (_, text) in pages() {
        let scratch = Scratch::demo();
        Run::of(&mut scratch.command("cp", &["-r", &repository("toydata"), &repository("QALD_data"), "."])).text();
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (arguments, shown) = example.split_once('\n').unwrap_or((example, ""));
            // On a terminal, the format is a table.
            let format = if arguments.contains(" -o ") { "" } else { "--format table" };
            let line =
                arguments.strip_prefix("xel ").map_or(arguments.to_owned(), |rest| format!("\"$0\" {rest} {format}"));
            let printed = Run::of(&mut scratch.command("sh", &["-c", &line, env!("CARGO_BIN_EXE_xel")])).text();
            assert_eq!(printed.trim_end(), shown.trim_end(), "{arguments}");
            count += 1;
        }
    }
    assert!(count >= 3);
}

#[test]
fn links_lead_to_pages_and_headings() {
    for (page, text) in pages() {
        for link in
            text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(Path::new(file)) };
            let content = String::from_utf8_lossy(&fs::read(&target).unwrap_or_default())
                .to_lowercase()
                .replace(' ', "-")
                .replace('.', "");
            assert!(
                target.exists() && (heading.is_empty() || content.contains(&format!("#-{heading}\n"))),
                "{page:?}: {link}"
            );
        }
    }
}

#[test]
fn each_command_has_an_example_in_its_help() {
    fn check(command: &[&str]) {
        let help = Scratch::demo().run(&[command, &["-h"]].concat()).text();
        let Some((_, list)) = help.split_once("Commands:\n") else {
            return assert!(
                help.contains(&format!("xel {}", command.join(" "))) && help.contains("\nExample"),
                "{command:?}"
            );
        };
        let entries = list.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
        let names = entries.map(|line| line.split_whitespace().next().unwrap()).filter(|&name| name != "help");
        names.for_each(|name| check(&[command, &[name]].concat()));
    }
    check(&[]);
}
