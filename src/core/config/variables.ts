// Which of the install's variables a client's services may use. A server, key or address that a client sets for
// itself gets only that client's .env, so the agency's keys never go to it by accident.
import path from 'node:path';
import type { Client } from '../clients/client.ts';
import { variableMessages } from '../messages/variables.ts';
import { type Environment, readVariables } from './environment.ts';
import type { ClientSettings, CommonSettings, InstallSettings } from './settings.ts';

type Holder = Pick<Client, 'folder' | 'settings' | 'variable'>;
type Settings = CommonSettings & Partial<Pick<ClientSettings, 'id' | 'install'>>;

/**
 * The variables that steward.yaml names for each of its services, unless the client has pointed that one elsewhere.
 * `servers` are the MCP servers that the client inherits.
 */
export function inheritedVariables(install: InstallSettings, client: CommonSettings, servers: string[]) {
  const found: Record<string, string[]> = {};
  for (const name of servers) {
    const server = install.mcp[name];
    // Other arguments may start another program, as they do after `npx`.
    if (String(client.mcp[name]?.args) !== String(server?.args)) continue;
    found[`mcp.${name}`] = JSON.stringify(server).match(/(?<=(?<!\$)\$\{)\w+(?=\})/g) ?? [];
  }
  for (const [name, { url, key }] of Object.entries(install.providers))
    if (key && client.providers[name]?.url === url) found[`providers.${name}`] = [key];
  for (const name of ['transcription', 'speech', 'images'] as const) {
    const { url, key_variable } = install.media[name];
    if (key_variable && client.media[name].url === url) found[`media.${name}`] = [key_variable];
  }
  return found;
}

/** Whether steward.yaml gives its variable `name` to `service`, which is a setting's key such as `mcp.crm`. */
export const isGiven = ({ install }: Settings, service: string, name: string): boolean =>
  !install || install.shared_variables.includes(name) || Boolean(install.variables[service]?.includes(name));

const ownVariable = ({ folder }: Holder, name: string) => readVariables(path.join(folder, '.env'))[name];

export const variableFor = (client: Holder, service: string, name: string): string | undefined =>
  isGiven(client.settings, service, name) ? client.variable(name) : ownVariable(client, name);

/** The key of a model provider, from a client's own variables and the install's. */
export const providerKey = (settings: Settings, provider: string, own: Environment, install: Environment) => {
  const name = settings.providers[provider]?.key;
  return name && (own[name] ?? (isGiven(settings, `providers.${provider}`, name) ? install[name] : undefined));
};

export const withheldText = ({ id = '<id>', language }: Settings, name: string): string =>
  variableMessages[language].withheld(name, id);

/** An explanation and a fix, if the install has this variable but `service` may not use it. */
export function whyWithheld(client: Holder, service: string, name: string): string | undefined {
  if (variableFor(client, service, name) || !client.variable(name)) return undefined;
  return withheldText(client.settings, name);
}

/** Like `whyWithheld`, for a key that would be sent to an address from the client's own .env. */
export const whyWithheldFrom = (client: Holder, address: string, key: string): string | undefined =>
  ownVariable(client, address) ? whyWithheld(client, address, key) : undefined;
