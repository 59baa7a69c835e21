import { createHash } from 'node:crypto';
import { listen } from '../../support/http.ts';

const WORDS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'red', 'green', 'blue', 'dana', ':'];
const WIDTH = 16;

/** The files of an English-only BERT with seeded random weights. It runs, and means nothing. */
export function tinyModel(seed = 1, dtype = 'F32') {
  const shapes: Record<string, number> = {
    'embeddings.word_embeddings.weight': WORDS.length * WIDTH,
    'embeddings.position_embeddings.weight': 32 * WIDTH,
    'embeddings.token_type_embeddings.weight': 2 * WIDTH,
  };
  const part = (name, inputs) => Object.assign(shapes, { [`${name}.weight`]: inputs * WIDTH, [`${name}.bias`]: WIDTH });
  part('embeddings.LayerNorm', 1);
  for (const name of ['attention.output', 'output']) part(`encoder.layer.0.${name}.LayerNorm`, 1);
  for (const name of ['query', 'key', 'value']) part(`encoder.layer.0.attention.self.${name}`, WIDTH);
  for (const name of ['attention.output', 'intermediate', 'output']) part(`encoder.layer.0.${name}.dense`, WIDTH);

  // ±(1 + n/8)/4, which every number format holds exactly.
  const formats = {
    F32: (sign, n) => Float32Array.of(((1 - 2 * sign) * (1 + n / 8)) / 4),
    F16: (sign, n) => Uint16Array.of((sign << 15) | (13 << 10) | (n << 7)),
    BF16: (sign, n) => Uint16Array.of((sign << 15) | (125 << 7) | (n << 4)),
  };
  const header = {};
  let data = Buffer.alloc(0);
  for (const [name, outputLength] of Object.entries(shapes)) {
    const random = createHash('shake128', { outputLength }).update(`${seed}${name}`).digest();
    const bytes = Buffer.concat([...random].map((byte) => Buffer.from(formats[dtype](byte >> 7, byte & 7).buffer)));
    header[name] = { dtype, data_offsets: [data.length, data.length + bytes.length] };
    data = Buffer.concat([data, bytes]);
  }
  const json = (value) => Buffer.from(JSON.stringify(value));
  const length = Buffer.from(BigUint64Array.of(BigInt(json(header).length)).buffer);
  return {
    'model.safetensors': Buffer.concat([length, json(header), data]),
    'config.json': json({
      model_type: 'bert',
      hidden_act: 'gelu',
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      num_attention_heads: 2,
      num_hidden_layers: 1,
      max_position_embeddings: 32,
    }),
    'tokenizer.json': json({
      added_tokens: [],
      normalizer: { type: 'BertNormalizer', lowercase: true, handle_chinese_chars: true },
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: { type: 'BertProcessing', cls: ['[CLS]', 2], sep: ['[SEP]', 3] },
      decoder: null,
      model: {
        type: 'WordPiece',
        unk_token: '[UNK]',
        continuing_subword_prefix: '##',
        vocab: Object.fromEntries(WORDS.map((word, id) => [word, id])),
      },
    }),
  };
}

/** A model hub that redirects weights to its storage, as the real one does. `fault` may answer for the weights. */
export async function fakeHub(t, models: Record<string, Record<string, Buffer>>) {
  const server = await listen((request, response) => {
    hub.requests.push(`${request.method} ${request.url} ${request.headers.range ?? ''}`.trim());
    const [, stored, name, file] = /^(\/storage)?\/(.+)\/resolve\/main\/(.+)$/.exec(request.url) ?? [];
    const bytes = models[name]?.[file];
    if (!bytes) return response.writeHead(models[name] ? 404 : 401).end();
    if (file === 'model.safetensors' && !stored) {
      const digest = createHash('sha256').update(bytes).digest('hex');
      return response.writeHead(302, { location: `/storage${request.url}`, 'x-linked-etag': `"${digest}"` }).end();
    }
    if (stored && hub.fault) return hub.fault(response, bytes);
    const from = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? '')?.[1] ?? 0);
    response.writeHead(from ? 206 : 200, { 'content-length': bytes.length - from }).end(bytes.subarray(from));
  });
  t.after(server.close);
  const hub = { url: server.url, requests: [], fault: undefined as any };
  return hub;
}
