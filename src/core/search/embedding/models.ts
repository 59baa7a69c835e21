// Which model STEWARD_EMBEDDINGS means, and where its files are.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Environment } from '../../config/environment.ts';
import { UserError } from '../../util/errors.ts';

/** Best first. Both read English and Chinese. The second is for mirrors of the hub that lack the first. */
export const DEFAULT_MODELS = [
  'ibm-granite/granite-embedding-107m-multilingual',
  'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
];

export const NEEDED_FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];
export const OPTIONAL_FILES = ['1_Pooling/config.json', 'config_sentence_transformers.json'];

export interface Model {
  name: string;
  folder: string;
  /** A name on the hub, and not a folder of the user's. */
  downloadable: boolean;
}

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

export const embeddingsAreOff = (env: Environment): boolean => env.STEWARD_EMBEDDINGS?.trim().toLowerCase() === 'off';

/** In order of preference. */
export function modelCandidates(env: Environment): Model[] {
  const home = env.HOME || homedir();
  const cache = path.join(env.XDG_CACHE_HOME || path.join(home, '.cache'), 'steward', 'models');
  const onHub = (name: string) => ({ name, folder: path.resolve(cache, name), downloadable: true });
  const setting = env.STEWARD_EMBEDDINGS?.trim();
  if (!setting) return DEFAULT_MODELS.map(onHub);
  const folder = path.resolve(setting.replace(/^~(?=[/\\])/, () => home));
  if (HUB_NAME.test(setting) && !fs.existsSync(folder)) return [onHub(setting)];
  return [{ name: path.basename(folder), folder, downloadable: false }];
}

const missingFiles = ({ folder }: Model) => NEEDED_FILES.filter((name) => !fs.existsSync(path.join(folder, name)));

export const isPresent = (model: Model): boolean => !missingFiles(model).length;

export const unusableFolder = (model: Model): UserError =>
  new UserError(
    fs.existsSync(model.folder)
      ? `STEWARD_EMBEDDINGS names ${model.folder}, which has no ${missingFiles(model).join(' or ')}.`
      : `STEWARD_EMBEDDINGS names ${model.folder}, which does not exist. Give a folder, a hub name (owner/model) or off.`,
  );

/** Changes with the weights, and stays when their folder moves. */
export function fingerprint({ folder }: Model): string {
  const handle = fs.openSync(path.join(folder, 'model.safetensors'), 'r');
  try {
    const { size } = fs.fstatSync(handle);
    const hash = createHash('sha256').update(String(size));
    const sample = Buffer.alloc(4096);
    for (let part = 0; part < 32; part++) {
      hash.update(sample.subarray(0, fs.readSync(handle, sample, 0, sample.length, Math.floor((size * part) / 32))));
    }
    return hash.digest('hex').slice(0, 16);
  } finally {
    fs.closeSync(handle);
  }
}
