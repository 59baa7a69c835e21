import { z } from 'zod';
import { otherRegion, presetAt } from '../../core/model/presets.ts';
import { SECOND } from '../../core/util/clock.ts';
import type { Finding } from '../../core/util/errors.ts';
import { connect, type Endpoint } from './client.ts';
import { toModelError } from './errors.ts';

const listing = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });

/** Asks for the provider's list of models, which costs nothing. */
export async function checkProvider(
  name: string,
  endpoint: Endpoint & { key?: string },
  models: string[],
): Promise<Finding[]> {
  const subject = `Provider ${name}`;
  const address = `Check that the server runs, and that providers.${name}.url is its address, which usually ends in /v1.`;
  const noList: Finding = {
    level: 'warning',
    subject,
    detail: 'Not checked: it gave no list of models.',
    fix: address,
  };
  const problem = (detail: string, fix: string): Finding[] => [{ level: 'problem', subject, detail, fix }];
  let listed: string[];
  try {
    const client = await connect(endpoint);
    const options = { signal: AbortSignal.timeout(10 * SECOND) };
    // OpenRouter shows its list to anyone, so that says nothing of the key.
    if (name === 'openrouter') await client.get('/key', options);
    const answer = listing.safeParse(await client.get('/models', options)).data;
    if (!answer) return [noList];
    // Gemini lists its models as `models/NAME`.
    listed = (answer.data ?? []).flatMap(({ id }) => [...new Set([id.replace(/^models\//, ''), id])]);
  } catch (error) {
    const { failure, message } = toModelError(error, endpoint, Date.now());
    if (failure === 'unknown_model') return [noList];
    if (failure === 'billing') return problem(message, 'Add credit to the account.');
    if (failure !== 'key') return problem(`It could not be checked: ${message}`, address);
    const fix = endpoint.key ? `Correct ${endpoint.key} in .env.` : `Name the key's variable in providers.${name}.key.`;
    const other = otherRegion(presetAt(endpoint.url) ?? '');
    const region = other ? ` A key works in one region only: for the other, name the models ${other}/MODEL.` : '';
    return problem(`The key was refused: ${message}`, fix + region);
  }
  return models.map((model): Finding => {
    const subject = `Model ${name}/${model}`;
    if (listed.includes(model) || listed.includes(`${model}:latest`)) {
      return { level: 'ok', subject, detail: 'The provider lists it.' };
    }
    // An alias or a server with one model may answer to a name that it does not list.
    const fix = listed.length
      ? `Check the name. It lists ${listed.slice(0, 8).join(', ')}.`
      : 'Install the model there.';
    return { level: 'warning', subject, detail: 'The provider does not list it.', fix };
  });
}
