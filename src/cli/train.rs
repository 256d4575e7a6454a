//! `xel train`.

use std::path::PathBuf;

use super::context::Context;
use clap::{Args, Subcommand};
use xel::formats::{Fold, ReadOptions};
use xel::query::RelationGold;
use xel::train::{self, GoldFile, NameOptions, NerData, NerOptions, RelationOptions, TrainingData};
use xel::{Engine, Home, Language, Models, Result};

#[derive(Subcommand)]
pub enum Task {
    /// Learn a name model from the home's labels, for `xel embed-names`
    #[command(after_help = "Example:\n  xel train names --home dbpedia -o names.bin")]
    Names(NameOptions),
    /// Learn the lattice method's weights, for --model
    #[command(after_help = "Example:\n  xel train retrieval QALD_data/qald_*.json -o weights.json")]
    Retrieval {
        #[command(flatten)]
        gold: Gold,
        /// Keep the built-in weights of the lattice, and learn only how to rank its candidates with the name model's
        #[arg(long)]
        network_only: bool,
    },
    /// Learn the linker, for --model
    #[command(after_help = "Example:\n  xel train linker corpus.ttl -o linker.json")]
    Linker {
        #[command(flatten)]
        gold: Gold,

        /// Retrieval's weights, a recogniser or a spotter to use, or a linker to start from; may be repeated [default: the built-in ones]
        #[arg(long, value_name = "MODEL")]
        model: Vec<PathBuf>,

        /// Start from rough guesses, and not from a trained linker
        #[arg(long)]
        from_scratch: bool,

        /// A further file of gold, which is learned whole, and only at the home before it; may be repeated
        #[arg(long, num_args = 2, value_names = ["DIR", "FILE"])]
        at: Vec<PathBuf>,
    },
    /// Learn which spans of a text are names, for --model
    #[command(after_help = "Example:\n  xel train spotter corpus.jsonl -o spotter.json")]
    Spotter {
        #[command(flatten)]
        gold: Gold,

        /// A recogniser to use [default: the built-in one]
        #[arg(long, value_name = "MODEL")]
        model: Vec<PathBuf>,

        /// Start from nothing, and not from the built-in spotter
        #[arg(long)]
        from_scratch: bool,
    },
    /// Learn a named-entity recogniser, for --model
    #[command(after_help = "Example:\n  xel train ner train.conll --dev dev.conll --unlabelled tweets.txt -o ner.json")]
    Ner {
        #[command(flatten)]
        data: NerData,
        #[command(flatten)]
        options: NerOptions,

        /// The language of the files [default: from each one's text]
        #[arg(long, value_name = "LANG")]
        lang: Option<Language>,
    },
    /// Learn the relations that sentences state between two entities, for `xel annotate --relations`
    #[command(
        after_help = "Examples:\n  xel train relations train.txt -o relations.json\n  xel train relations --distant -o dbpedia.json"
    )]
    Relations {
        #[command(flatten)]
        pairs: Pairs,

        #[command(flatten)]
        options: RelationOptions,

        /// Leave out this fold, such as 1/5, to score it with `xel eval relations --fold`
        #[arg(long, value_name = "K/N")]
        hold_out: Option<Fold>,
    },
}

#[derive(Args)]
pub struct Gold {
    #[command(flatten)]
    data: TrainingData,

    /// The language of records without a "lang" [default: from the file's text]
    #[arg(long, value_name = "LANG")]
    lang: Option<Language>,

    /// Another home that the model should suit; may be repeated
    #[arg(long, value_name = "DIR")]
    also_home: Vec<PathBuf>,
}

impl Gold {
    fn open(mut self, context: &Context) -> Result<(Vec<Home>, TrainingData)> {
        let homes =
            [context.open_home()].into_iter().chain(self.also_home.iter().map(Home::open)).collect::<Result<_>>()?;
        self.data.reading = context.reading(self.lang);
        Ok((homes, self.data))
    }
}

/// Where `xel train relations` and `xel eval relations` get their pairs.
#[derive(Args)]
pub struct Pairs {
    /// Sentences with two entities and their relation: in SemEval's layout, or JSON Lines
    #[arg(value_name = "FILE", required_unless_present = "distant")]
    files: Vec<PathBuf>,
    /// Use the home's abstracts, labelled with its own facts
    #[arg(long)]
    distant: bool,
    /// The language of the files [default: from each one's text]
    #[arg(long, value_name = "LANG")]
    pub lang: Option<Language>,
}

impl Pairs {
    pub fn sources<'a>(&'a self, reading: &'a ReadOptions) -> Vec<RelationGold<'a>> {
        let files = self.files.iter().map(|path| RelationGold::File(path, reading));
        files.chain(self.distant.then_some(RelationGold::Distant)).collect()
    }
}

pub fn run(task: Task, context: &Context) -> Result<()> {
    let mut output = context.raw_output(context.output_file())?;
    let model = match task {
        Task::Names(options) => {
            context.output_file().ok_or_else(|| xel::Error::Argument("name the model's file with -o".to_owned()))?;
            output.write(&train::train_names(&context.open_home()?, &options, &context.progress)?)?;
            return output.finish();
        }
        Task::Retrieval { gold, network_only } => {
            let (homes, data) = gold.open(context)?;
            train::train_retrieval(
                &homes,
                &data,
                network_only.then(train::Weights::default).as_ref(),
                &context.progress,
            )?
            .to_json()
        }
        Task::Spotter { gold, model, from_scratch } => {
            if gold.data.hold_out.is_some() {
                return Err(xel::Error::Argument(
                    "--hold-out is by entity; keep some texts in another file instead".to_owned(),
                ));
            }
            let ((homes, data), models) = (gold.open(context)?, Models::read(&model)?);
            let engines: Vec<Engine> =
                homes.iter().map(|home| Engine::with_models(home, models.clone())).collect::<Result<_>>()?;
            train::train_spotter(&engines, &data, from_scratch, &context.progress)?.to_json()
        }
        Task::Ner { mut data, options, lang } => {
            data.reading = context.reading(lang);
            train::train_ner(&Engine::new(&context.open_home()?)?, &data, &options, &context.progress)?.to_json()
        }
        Task::Relations { pairs, options, hold_out } => {
            let (engine, reading) = (Engine::new(&context.open_home()?)?, context.reading(pairs.lang));
            train::train_relations(&engine, &pairs.sources(&reading), hold_out, &options, &context.progress)?.to_json()
        }
        Task::Linker { gold, model, from_scratch, at } => {
            let ((homes, data), models) = (gold.open(context)?, Models::read(&model)?);
            let paths: indexmap::IndexSet<_> = at.iter().step_by(2).collect();
            let further = paths.iter().map(Home::open).collect::<Result<Vec<_>>>()?;
            let open = |home| Engine::with_models(home, models.clone());
            let engines: Vec<Engine> = homes.iter().chain(&further).map(open).collect::<Result<_>>()?;
            let (common, own) = engines.split_at(homes.len());
            let common = common.iter().flat_map(|engine| {
                data.files.iter().map(move |path| GoldFile { path, engine, hold_out: data.hold_out })
            });
            let own = at.as_chunks().0.iter().filter_map(|[home, path]| {
                Some(GoldFile { path, engine: own.get(paths.get_index_of(home)?)?, hold_out: None })
            });
            let files: Vec<_> = common.chain(own).collect();
            train::train_linker(&files, &data.reading, (!from_scratch).then_some(&models.linker), &context.progress)?
                .to_json()
        }
    };
    output.write(model.as_bytes())?;
    output.finish()
}
