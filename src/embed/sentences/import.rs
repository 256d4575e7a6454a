//! Turning a sentence-transformers model of any BERT family into the one layout that [`super::bert`] runs.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use super::bert::{Layout, Pooling};
use super::files::ModelFiles;
use crate::home::BundleWriter;
use crate::{Progress, Result};

type Tensors = HashMap<String, Vec<f32>>;

const CONFIG: &str = "config.json";
const WEIGHTS: &str = "model.safetensors";

/// Our name for each of a layer's parts, BERT's, and DistilBERT's.
const LAYER_PARTS: [[&str; 3]; 8] = [
    ["query", "attention.self.query", "attention.q_lin"],
    ["key", "attention.self.key", "attention.k_lin"],
    ["value", "attention.self.value", "attention.v_lin"],
    ["mix", "attention.output.dense", "attention.out_lin"],
    ["mix_norm", "attention.output.LayerNorm", "sa_layer_norm"],
    ["up", "intermediate.dense", "ffn.lin1"],
    ["down", "output.dense", "ffn.lin2"],
    ["down_norm", "output.LayerNorm", "output_layer_norm"],
];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

#[derive(Default, Deserialize)]
struct SentenceConfig {
    max_seq_length: Option<usize>,
    #[serde(default)]
    do_lower_case: bool,
}

pub struct ImportedModel {
    /// Without the folders above it, which are private to this machine.
    pub name: String,
    layout: Layout,
    tokenizer: Vec<u8>,
    tensors: BTreeMap<String, Vec<f32>>,
}

impl ImportedModel {
    /// `model` is a folder, or else a name on Hugging Face.
    pub fn read(model: &str, progress: &Progress) -> Result<Self> {
        let files = ModelFiles::new(model, progress)?;
        let config = read_config(&files)?;
        let sentence: SentenceConfig = files.json("sentence_bert_config.json")?.unwrap_or_default();
        // Newer versions of sentence-transformers leave the length to the tokenizer.
        let tokenizer: serde_json::Value = files.json("tokenizer_config.json")?.unwrap_or_default();
        let tokenizer_limit = tokenizer["model_max_length"].as_f64().map(|length| length as usize);
        let layout = Layout {
            layers: config.num_hidden_layers,
            heads: config.num_attention_heads,
            epsilon: config.layer_norm_eps.unwrap_or(1e-12),
            max_tokens: sentence.max_seq_length.or(tokenizer_limit).unwrap_or(usize::MAX),
            lower_case: sentence.do_lower_case,
            pooling: Pooling::Mean,
            head_has_tanh: Vec::new(),
        };
        let name = Path::new(model)
            .file_name()
            .filter(|_| Path::new(model).is_dir())
            .map_or(model.into(), |name| name.to_string_lossy())
            .into_owned();
        let mut imported = Self { name, layout, tokenizer: files.require("tokenizer.json")?, tensors: BTreeMap::new() };
        for module in files.json::<Vec<Module>>("modules.json")?.unwrap_or_default() {
            imported.add_module(&files, &module)?;
        }
        imported
            .add_transformer(&config, read_tensors(&files, WEIGHTS)?)
            .map_err(|cause| files.invalid(WEIGHTS, cause))?;
        Ok(imported)
    }

    pub fn write(&self, out: &mut BundleWriter) -> io::Result<()> {
        out.json("layout", &self.layout)?;
        out.table("tokenizer", &self.tokenizer)?;
        self.tensors.iter().try_for_each(|(name, values)| out.table(name, values))
    }

    fn add_module(&mut self, files: &ModelFiles, module: &Module) -> Result<()> {
        let unknown =
            || files.invalid("modules.json", format!("module {} in {:?} is not supported", module.class, module.path));
        if !Path::new(&module.path).components().all(|part| matches!(part, std::path::Component::Normal(_))) {
            return Err(unknown());
        }
        let (config_file, weights_file) = (format!("{}/{CONFIG}", module.path), format!("{}/{WEIGHTS}", module.path));
        match module.class.rsplit('.').next() {
            Some("Transformer") if module.path.is_empty() => {}
            Some("Normalize") => {}
            Some("Pooling") => {
                let config: BTreeMap<String, serde_json::Value> = files.require_json(&config_file)?;
                let flagged = config
                    .iter()
                    .filter(|(_, on)| **on == true)
                    .filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
                let modes: Vec<&str> =
                    flagged.chain(config.get("pooling_mode").and_then(|mode| mode.as_str())).collect();
                self.layout.pooling = match modes[..] {
                    ["mean" | "mean_tokens"] => Pooling::Mean,
                    ["cls" | "cls_token"] => Pooling::First,
                    _ => return Err(files.invalid(&config_file, "only mean or CLS pooling is supported")),
                };
            }
            Some("Dense") => {
                let config: serde_json::Value = files.require_json(&config_file)?;
                let activation = config["activation_function"].as_str().and_then(|name| name.rsplit('.').next());
                let Some(activation @ ("Tanh" | "Identity")) = activation else { return Err(unknown()) };
                let name = format!("head.{}", self.layout.head_has_tanh.len());
                let mut tensors = read_tensors(files, &weights_file)?;
                self.add_pair(&name, &mut tensors, "linear").map_err(|cause| files.invalid(&weights_file, cause))?;
                self.layout.head_has_tanh.push(activation == "Tanh");
            }
            _ => return Err(unknown()),
        }
        Ok(())
    }

    fn add_transformer(&mut self, config: &Config, tensors: Tensors) -> Result<(), String> {
        // A checkpoint saved with a task's head has the family's name before every tensor's.
        let unprefixed =
            |name: &str| name.find("embeddings.").or(name.find("layer.")).map_or(name, |at| &name[at..]).to_owned();
        let mut tensors: Tensors = tensors.into_iter().map(|(name, tensor)| (unprefixed(&name), tensor)).collect();
        self.add_pair("norm", &mut tensors, "embeddings.LayerNorm")?;
        let width = self.tensors["norm.weight"].len();
        self.tensors.insert("words".to_owned(), take(&mut tensors, "embeddings.word_embeddings.weight")?);

        // RoBERTa counts positions from after the padding token. Every token has the first token type.
        let is_roberta = !matches!(config.model_type.as_str(), "bert" | "distilbert");
        let first_position = if is_roberta { config.pad_token_id.unwrap_or(1) + 1 } else { 0 };
        let positions = take(&mut tensors, "embeddings.position_embeddings.weight")?;
        let token_type = take(&mut tensors, "embeddings.token_type_embeddings.weight").unwrap_or(vec![0.0; width]);
        let shifted = positions.iter().skip(first_position * width).zip(token_type.iter().take(width).cycle());
        self.tensors.insert("positions".to_owned(), shifted.map(|(position, kind)| position + kind).collect());

        for layer in 0..config.num_hidden_layers {
            for [ours, bert, distilbert] in LAYER_PARTS {
                let theirs = if config.model_type == "distilbert" { distilbert } else { bert };
                self.add_pair(&format!("{layer}.{ours}"), &mut tensors, &format!("layer.{layer}.{theirs}"))?;
            }
        }
        Ok(())
    }

    /// Moves a weight and its bias.
    fn add_pair(&mut self, ours: &str, tensors: &mut Tensors, theirs: &str) -> Result<(), String> {
        for part in ["weight", "bias"] {
            self.tensors.insert(format!("{ours}.{part}"), take(tensors, &format!("{theirs}.{part}"))?);
        }
        Ok(())
    }
}

fn read_config(files: &ModelFiles) -> Result<Config> {
    let config: Config = files.require_json(CONFIG)?;
    let has_absolute_positions = config.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute");
    if !["bert", "distilbert", "roberta", "xlm-roberta", "camembert"].contains(&config.model_type.as_str()) {
        return Err(files.invalid(CONFIG, format!("models of type {:?} are not supported", config.model_type)));
    }
    if config.hidden_act != "gelu" || !has_absolute_positions {
        return Err(files.invalid(CONFIG, "only GELU and absolute positions are supported"));
    }
    Ok(config)
}

/// Those that hold real numbers.
fn read_tensors(files: &ModelFiles, file: &str) -> Result<Tensors> {
    let bytes = files.require(file)?;
    let tensors = SafeTensors::deserialize(&bytes).map_err(|error| files.invalid(file, error))?;
    let real = |(name, tensor): (&str, TensorView)| {
        let (halves, singles, doubles) =
            (tensor.data().as_chunks().0, tensor.data().as_chunks().0, tensor.data().as_chunks().0);
        let values = match tensor.dtype() {
            Dtype::F16 => halves.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => halves.iter().map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::F32 => singles.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F64 => doubles.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect(),
            _ => return None,
        };
        Some((name.to_owned(), values))
    };
    Ok(tensors.iter().filter_map(real).collect())
}

fn take(tensors: &mut Tensors, name: &str) -> Result<Vec<f32>, String> {
    tensors.remove(name).ok_or_else(|| format!("tensor {name} is missing"))
}
