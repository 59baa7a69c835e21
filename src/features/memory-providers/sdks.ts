// The SDKs are optional peers, and each loads when a client first uses it.

import type { MemoryProviderSettings } from '../../core/config/settings.ts';
import { variableFor, whyWithheld } from '../../core/config/variables.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { registerSecrets } from '../../core/util/secrets.ts';
import type { MemoryProvider, Owner } from './provider.ts';

const SDKS = {
  mem0: { sdk: 'mem0ai@3', cloud: 'https://api.mem0.ai', load: () => import('./mem0.ts') },
  honcho: { sdk: '@honcho-ai/sdk@2', cloud: 'https://api.honcho.dev', load: () => import('./honcho.ts') },
  letta: { sdk: '@letta-ai/letta-client@1', cloud: 'https://api.letta.com', load: () => import('./letta.ts') },
};

export async function connectSdk(
  owner: Owner,
  kind: keyof typeof SDKS,
  { url, key_variable, embedding }: MemoryProviderSettings,
  signal: AbortSignal,
): Promise<MemoryProvider> {
  const messages = providerMessages[owner.settings.language];
  const { sdk, cloud, load } = SDKS[kind];
  const variable = key_variable ?? `${kind.toUpperCase()}_API_KEY`;
  const key = variableFor(owner, 'memory_provider', variable);
  const withheld = whyWithheld(owner, 'memory_provider', variable);
  // A self-hosted server may need no key, but Mem0's SDK always does.
  if (!key && (!url || key_variable || kind === 'mem0'))
    throw new UserError(withheld ?? messages.noKey(variable, owner.id));
  registerSecrets({ API_KEY: key });
  try {
    return await (await load()).open({ url: url?.replace(/\/+$/, '') ?? cloud, key, embedding, signal });
  } catch (error) {
    throw codeOf(error) === 'ERR_MODULE_NOT_FOUND' ? new UserError(messages.noSdk(sdk)) : error;
  }
}
