// The interactive OAuth login. Nothing is saved until it succeeds, so a failed login keeps the earlier one.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import { type Clock, MINUTE } from '../../core/util/clock.ts';
import { codeOf, messageOf, proxyErrorIn, UserError } from '../../core/util/errors.ts';
import { newId } from '../../core/util/ids.ts';
import { clip } from '../../core/util/text.ts';
import { oauthFetch } from './http.ts';
import type { McpMessages } from './messages.ts';
import { type Endpoint, hashJson, type Server } from './server.ts';
import { saveLogin } from './token-store.ts';

export interface LoginPrompt {
  messages: McpMessages;
  clock: Clock;
  show(address: string): void;
  tell(text: string): void;
  pasted: AsyncIterable<string>;
}

/** Sends a request without a token. The 401 response names the OAuth metadata URL and the required scope. */
async function fetchChallenge({ url, headers }: Endpoint) {
  const response = await oauthFetch(url, {
    method: 'POST',
    redirect: 'manual',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** Waits for the OAuth redirect with our `state`, either from the browser or as a pasted URL. */
function waitForRedirect(listener: http.Server, state: string, prompt: LoginPrompt): Promise<URLSearchParams> {
  const { messages: words, clock, tell, pasted } = prompt;
  return new Promise((resolve, reject) => {
    const cancel = clock.after(10 * MINUTE, () => reject(new UserError(words.loginExpired)));
    listener.on('close', cancel);
    const accept = (address: string) => {
      const query = new URLSearchParams(/\?([^\s#"']*)/.exec(address)?.[1]);
      const ours = query.get('state') === state && (query.has('code') || query.has('error'));
      if (ours) resolve(query);
      return ours;
    };
    listener.on('request', (request, response) => {
      const ours = accept(request.url ?? '');
      response.writeHead(ours ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8' });
      response.end(ours ? words.returnToTerminal : words.otherAddress);
    });
    const read = async () => {
      for await (const line of pasted) if (line.trim() && !accept(line)) tell(words.otherAddress);
    };
    read().catch(reject);
  });
}

async function authorise(endpoint: Endpoint, file: string, listener: http.Server, prompt: LoginPrompt): Promise<void> {
  const { client_id, client_secret, scope: wanted, port = 0 } = endpoint.oauth;
  await once(listener.listen(port, '127.0.0.1'), 'listening');
  const redirectUrl = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
  const state = randomBytes(24).toString('base64url');
  let client: StoredOAuthClientInformation | undefined = client_id ? { client_id, client_secret } : undefined;
  let discovery: OAuthDiscoveryState | undefined;
  let resource: string | undefined;
  let verifier = '';
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: 'Steward',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation() {
      const metadata = discovery?.authorizationServerMetadata;
      if (!client && metadata && !metadata.registration_endpoint) throw new UserError(prompt.messages.needsClientId);
      return client;
    },
    saveClientInformation(given) {
      client = given;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(given) {
      discovery = given;
    },
    saveResourceUrl(given) {
      resource = given;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given;
    },
    redirectToAuthorization: ({ href }) => prompt.show(href),
    tokens: () => undefined,
    saveTokens(tokens) {
      if (!client || !discovery) throw new Error('tokens arrived before the client was known');
      const { authorizationServerUrl: issuer, authorizationServerMetadata: metadata } = discovery;
      saveLogin(file, { id: newId(), server: hashJson(endpoint.url), issuer, metadata, resource, client, tokens });
    },
    sdkLogger: { warn() {} },
  };
  const { resourceMetadataUrl, scope } = await fetchChallenge(endpoint);
  const options = { serverUrl: endpoint.url, resourceMetadataUrl, scope: wanted ?? scope, fetchFn: oauthFetch };
  await auth(provider, options);
  const query = await waitForRedirect(listener, state, prompt);
  const authorizationCode = query.get('code');
  if (!authorizationCode) throw new Error(query.get('error_description') ?? query.get('error') ?? 'no code');
  await auth(provider, { ...options, authorizationCode, iss: query.get('iss') ?? undefined });
}

export async function logIn({ transport: reach, redactSecrets }: Server, prompt: LoginPrompt): Promise<void> {
  if (!('url' in reach) || !reach.loginFile) throw new UserError(prompt.messages.noLogin);
  const listener = http.createServer();
  try {
    await authorise(reach, reach.loginFile, listener, prompt);
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause = proxyErrorIn(error)?.message || (error instanceof Error && codeOf(error.cause)) || messageOf(error);
    throw new UserError(prompt.messages.loginFailed(clip(redactSecrets(cause), 400)));
  } finally {
    listener.close().closeAllConnections();
  }
}
