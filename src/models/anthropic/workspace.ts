// A personal or service-account key may belong to no workspace. Each request must then name one.

import { ModelError } from '../../core/model/model.ts';
import { SECOND } from '../../core/util/clock.ts';
import { type Account, connect } from './client.ts';

export const WORKSPACE_VARIABLE = 'ANTHROPIC_WORKSPACE_ID';

/** The workspace that was found for each key, so that it is looked up once. */
const found = new Map<string, string>();
const cacheKey = ({ baseUrl, apiKey }: Account) => `${baseUrl} ${apiKey}`;

export const isWorkspaceError = (error: unknown): error is ModelError =>
  error instanceof ModelError && error.failure === 'key' && /workspace/i.test(error.message);

/** Empty if the key may not list them. */
export async function listWorkspaces(account: Account, include_default = true) {
  try {
    const client = await connect({ ...account, workspaceId: undefined });
    return (await client.organization.workspaces.list({ include_default, limit: 100 }, { timeout: 10 * SECOND })).data;
  } catch {
    return [];
  }
}

/** The key's only workspace, or else the organisation's default one. Any other choice is left to a person. */
async function obviousWorkspace(account: Account): Promise<string | undefined> {
  const all = await listWorkspaces(account);
  if (all.length < 2) return all[0]?.id;
  const others = new Set((await listWorkspaces(account, false)).map(({ id }) => id));
  const defaults = all.filter(({ id }) => !others.has(id));
  return defaults.length === 1 ? defaults[0]?.id : undefined;
}

/** Makes the call, and makes it again in a workspace if the service asks for one. `call` fails with a `ModelError`. */
export async function inWorkspace<T>(account: Account, call: (account: Account) => Promise<T>): Promise<T> {
  if (account.workspaceId) return call(account);
  try {
    return await call({ ...account, workspaceId: found.get(cacheKey(account)) });
  } catch (error) {
    if (!isWorkspaceError(error)) throw error;
    found.delete(cacheKey(account));
    const workspaceId = await obviousWorkspace(account);
    if (!workspaceId) throw new ModelError('key', `${error.message} Set ${WORKSPACE_VARIABLE} beside the key.`);
    found.set(cacheKey(account), workspaceId);
    return call({ ...account, workspaceId });
  }
}
