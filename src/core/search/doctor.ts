import type { Environment } from '../config/environment.ts';
import type { Finding } from '../util/errors.ts';
import { embeddingsAreOff, isPresent, modelCandidates, unusableFolder } from './embedding/models.ts';

/** Checks only which model files exist, and downloads nothing. */
export function checkEmbeddings(env: Environment): Finding {
  const subject = 'Recall';
  if (embeddingsAreOff(env)) return { level: 'ok', subject, detail: 'keywords only, as STEWARD_EMBEDDINGS is off' };
  const [preferred, ...others] = modelCandidates(env);
  if (!preferred || isPresent(preferred))
    return { level: 'ok', subject, detail: `by keyword and by ${preferred?.name}` };
  if (!preferred.downloadable) return { level: 'problem', subject, detail: unusableFolder(preferred).message };
  const fallback = others.find(isPresent);
  if (!fallback) return { level: 'ok', subject, detail: `keywords until ${preferred.name} downloads, on first use` };
  return {
    level: 'warning',
    subject,
    detail: `by keyword and by ${fallback.name}, because the hub did not serve ${preferred.name}`,
    fix: `To try the better model again, set STEWARD_EMBEDDINGS=${preferred.name}.`,
  };
}
