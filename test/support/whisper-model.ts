// Rewrites a Whisper model from the Hugging Face layout into the one file that whisper.cpp reads.
import fs from 'node:fs';
import path from 'node:path';

export const MODEL_FILES = ['config.json', 'preprocessor_config.json', 'vocab.json', 'model.safetensors'];

const RENAMED = [
  [/^model\./, ''],
  ['layers', 'blocks'],
  ['self_attn_layer_norm', 'attn_ln'],
  ['encoder_attn_layer_norm', 'cross_attn_ln'],
  ['final_layer_norm', 'mlp_ln'],
  ['self_attn', 'attn'],
  ['encoder_attn', 'cross_attn'],
  ['q_proj', 'query'],
  ['k_proj', 'key'],
  ['v_proj', 'value'],
  ['out_proj', 'out'],
  ['fc1', 'mlp.0'],
  ['fc2', 'mlp.2'],
  ['encoder.layer_norm', 'encoder.ln_post'],
  ['decoder.layer_norm', 'decoder.ln'],
  ['embed_positions.weight', 'positional_embedding'],
  ['embed_tokens', 'token_embedding'],
];

const ints = (...values) => Buffer.from(Int32Array.from(values).buffer);

/** The weights were trained in half precision, so dropping the low bits loses nothing. */
function halve(bytes) {
  const halves = new Uint16Array(bytes.length / 4);
  for (let index = 0; index < halves.length; index++) {
    const bits = bytes.readUInt32LE(index * 4);
    const [exponent, fraction] = [((bits >>> 23) & 0xff) - 112, bits & 0x7fffff];
    const small = exponent < -10 ? 0 : (fraction | 0x800000) >>> (14 - exponent);
    halves[index] = ((bits >>> 16) & 0x8000) | (exponent > 0 ? (exponent << 10) | (fraction >>> 13) : small);
  }
  return Buffer.from(halves.buffer);
}

export function convertModel(folder, target) {
  const [config, audio, vocabulary] = MODEL_FILES.slice(0, 3).map((name) =>
    JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')),
  );
  const sizes = (side) => [config.d_model, config[`${side}_attention_heads`], config[`${side}_layers`]];
  const parts = [
    ints(0x67676d6c, config.vocab_size, config.max_source_positions, ...sizes('encoder')),
    ints(config.max_target_positions, ...sizes('decoder'), config.num_mel_bins, 1),
    ints(audio.mel_filters.length, audio.mel_filters[0].length),
    Buffer.from(Float32Array.from(audio.mel_filters.flat()).buffer),
  ];

  // The vocabulary spells unprintable bytes as the characters from 256 on.
  const unprintable = [...Array(256).keys()].filter((byte) => byte < 33 || (byte > 126 && byte < 161) || byte === 173);
  const tokens = Object.keys(vocabulary).sort((a, b) => vocabulary[a] - vocabulary[b]);
  parts.push(ints(tokens.length));
  for (const token of tokens) {
    const bytes = [...token].map((letter) => unprintable[letter.charCodeAt(0) - 256] ?? letter.charCodeAt(0));
    parts.push(ints(bytes.length), Buffer.from(bytes));
  }

  const weights = fs.readFileSync(path.join(folder, 'model.safetensors'));
  const start = 8 + weights.readUInt32LE(0);
  const { __metadata__, ...tensors } = JSON.parse(weights.toString('utf8', 8, start));
  for (const [given, { shape, data_offsets }] of Object.entries<any>(tensors)) {
    const name = RENAMED.reduce((text, [from, to]: any) => text.replace(from, to), given);
    const bytes = weights.subarray(start + data_offsets[0], start + data_offsets[1]);
    const half = shape.length > 1 && !name.includes('positional');
    const dimensions = /conv\d\.bias/.test(name) ? [1, shape[0]] : shape.toReversed();
    parts.push(
      ints(dimensions.length, name.length, +half, ...dimensions),
      Buffer.from(name),
      half ? halve(bytes) : bytes,
    );
  }
  fs.writeFileSync(target, Buffer.concat(parts));
}
